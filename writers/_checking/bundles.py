"""What MediaPipe needs of a `.task` bundle."""

import zipfile
from collections.abc import Iterator

from writer_utils._container.archive import Archive
from writer_utils._container.bundle import ALIGNMENT, bundle_members, is_bundle
from writer_utils._container.model_file import ModelFile
from writer_utils._source import Source
from writers._checking.rules import Finding
from writers._checking.runtimes import MEDIAPIPE, MEDIAPIPE_1

_FIX = "Take it apart with `tflite-metadata extract`, and pack it with `tflite-metadata bundle`."


def bundle_findings(source: Source, depth: int = 0) -> Iterator[Finding]:
    """Raises `Error` for a member that should be a model and is not."""
    archive = Archive(source)
    for name, member in bundle_members(source, depth).items():
        place = f"the member {name!r:.80}"
        if archive.members[name].compress_type != zipfile.ZIP_STORED:
            yield Finding("bundle-compressed", "error", MEDIAPIPE, place, "It is compressed.", _FIX)
        elif archive.span(name).start % ALIGNMENT:
            cause = "It is not aligned to 4 bytes, so its tensors are copied."
            yield Finding("bundle-unaligned", "note", MEDIAPIPE_1, place, cause, _FIX)
        if is_bundle(member):
            yield from bundle_findings(member, depth + 1)
        elif name.endswith(".tflite"):
            ModelFile(member)
