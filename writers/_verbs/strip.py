"""Removing metadata."""

from writer_utils._container.splice import splice
from writer_utils._source import BytesOrPath, Progress, StrPath
from writers._verbs.delivery import Built, Written, deliver


def strip(
    model: BytesOrPath,
    output: StrPath | None = None,
    *,
    in_place: bool = False,
    progress: Progress | None = None,
) -> Written:
    """Removes the metadata and its files. Adapters and other tools' files stay."""
    return deliver(
        model, lambda opened: Built(splice(opened, None, {})), output, in_place, progress=progress
    )
