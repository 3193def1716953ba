"""Writing metadata into a model without repacking it. Every write ends here."""

from collections.abc import Mapping

from writer_utils._container.archive import build_archive
from writer_utils._container.entries import with_metadata
from writer_utils._container.head import build_head, head_length
from writer_utils._container.members import sort_members
from writer_utils._container.model_file import ModelFile
from writer_utils._container.output import Output, patched
from writer_utils._errors import Error, plural
from writer_utils._flatbuffer.decoder import Json
from writer_utils._metadata import encode_metadata, file_names, min_parser_version
from writer_utils._model.extent import Extent, measure
from writer_utils._schemas import MODEL
from writer_utils._source import Span

_MAX_FLATBUFFER = (1 << 31) - 1


def splice(
    model: ModelFile,
    metadata: Json | None,
    files: Mapping[str, bytes],
    *,
    edits_foreign: bool = False,
) -> Output:
    """Returns `model` with `metadata` and `files` in place of its own. `None` strips it.

    Only with `edits_foreign` may one of `files` replace a member that another tool packed.
    """
    source = model.source
    if metadata is not None:
        require_entry_per_tensor(model, metadata)
        metadata = metadata | {"min_parser_version": min_parser_version(metadata)}
    own, foreign = sort_members(model, file_names(metadata or {}), files, edits_foreign)

    start = head_length(source)
    original = Span(start, model.archive.start - start)
    root = model.root.reader.root(MODEL.root, start) if start else model.root
    extent = measure(root) if start else model.extent

    edit = with_metadata(root, encode_metadata(metadata) if metadata else None)
    head = build_head(edit.root, original) if edit.root else b""
    shift = len(head) - start
    if extent.flatbuffer_end + shift > _MAX_FLATBUFFER:
        raise Error(
            f"{model.name} would pass the 2 GiB limit of a FlatBuffer with this metadata. "
            "Export it with its weights outside the FlatBuffer."
        )
    patches = _moved_positions(model, extent, shift)
    patches.update((span.start, bytes(span.size)) for span in edit.stale)
    archive = build_archive(own, foreign, len(head) + original.size)
    return Output(source, [head, *patched(source, original, patches), archive])


def require_entry_per_tensor(model: ModelFile, metadata: Json) -> None:
    """Runtimes pair entries with tensors by position, and reject or crash on other counts."""
    subgraphs = metadata.get("subgraph_metadata", [])
    if len(subgraphs) != 1:
        raise Error(
            f"The metadata has {len(subgraphs)} entries in subgraph_metadata. Give it exactly one, "
            "for the graph that runtimes run."
        )
    for side, tensors in ("input", model.graph.inputs), ("output", model.graph.outputs):
        described = len(subgraphs[0].get(f"{side}_tensor_metadata", []))
        if described != len(tensors):
            raise Error(
                f"{model.name} has {model.graph}, but the metadata describes "
                f"{plural(described, side)}. Describe each {side} once, in that order."
            )


def _moved_positions(model: ModelFile, extent: Extent, shift: int) -> dict[int, bytes]:
    try:
        return {
            place.start: (data.start + shift).to_bytes(place.size, "little", signed=True)
            for place, data in extent.outside.items()
        }
    except OverflowError:
        raise Error(
            f"{model.name} stores the position of its compiled code in too few bytes to move it. "
            "Write the metadata before compiling, or compile with a current LiteRT."
        ) from None
