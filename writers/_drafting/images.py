"""The step for an image input: its mean and std."""

from writer_utils._errors import Error
from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import Graph
from writers._description import parts
from writers._description.layouts import image_layout
from writers._description.normalization import RAW, UNIT, ZERO_STD, Normalization, length_mismatch
from writers._description.objects import plain
from writers._drafting.draft import Draft
from writers._drafting.settings import PRESETS, Settings
from writers.metadata_info import _usual as usual

OPTIONS = frozenset({"mean", "std", "normalize", "size"})


def describe_image(draft: Draft) -> None:
    entry, tensor = draft.inputs[0], draft.graph.inputs[0]
    found = wanted_normalization(draft.graph, draft.settings, draft.earlier)
    if found is None:
        if tensor.type_name.startswith("FLOAT"):
            draft.problems.append(missing_normalization(draft.graph))
        return
    is_changed = found != Normalization.of(entry) or len(parts.units(entry, UNIT)) > 1
    if is_changed or draft.graph is not draft.model.graph:
        described = usual.image_md([tensor], *found).create_metadata()
        entry["stats"] = plain(described, "TensorMetadata")["stats"]
        parts.set_unit(entry, UNIT, {"mean": found.mean, "std": found.std})


def wanted_normalization(graph: Graph, settings: Settings, earlier: Json) -> Normalization | None:
    """Returns what a runtime must apply, which is nothing more where the graph normalizes."""
    given, built_in = _given(graph, settings, earlier), Normalization.built_into(graph)
    if built_in and given and not (given.is_close(built_in) or given.is_close(RAW)):
        raise Error(
            f"The model has the {built_in} built in by an adapter. To change them, adapt the "
            "original model again."
        )
    return RAW if built_in else given


def _given(graph: Graph, settings: Settings, earlier: Json) -> Normalization | None:
    before = Normalization.of(next(iter(parts.entries(earlier, "input")), {}))
    mean = settings.mean or (before and before.mean)
    std = settings.std or (before and before.std)
    if not mean and not std:
        return None
    if not mean or not std:
        raise Error("Only one of --mean and --std is given. Give both, or use --normalize.")
    layout = image_layout(graph.inputs[0])
    channels = layout.channels if layout else 3
    if mismatch := length_mismatch(mean, std, graph.inputs[0], channels):
        raise Error(mismatch)
    if min(map(abs, std)) < 1e-30:
        raise Error(ZERO_STD)
    length = max(len(mean), len(std))
    return Normalization(mean * (length // len(mean)), std * (length // len(std)))


def missing_normalization(graph: Graph) -> str:
    presets = "".join(
        f"\n  --normalize {name:<9} gives {Normalization(*values).span}"
        for name, values in PRESETS.items()
    )
    return (
        f"The input {graph.inputs[0]} needs a mean and std, and the model cannot tell them. Give "
        f"those of its training with --mean and --std, with --config, or as a preset:{presets}"
    )
