"""Finding things in metadata that is in the JSON form."""

from writer_utils._flatbuffer.decoder import Json

AXIS_LABELS = "TENSOR_AXIS_LABELS"
VALUE_LABELS = "TENSOR_VALUE_LABELS"
LABELS = AXIS_LABELS, VALUE_LABELS
CALIBRATION = "TENSOR_AXIS_SCORE_CALIBRATION"


def subgraph(metadata: Json) -> Json:
    first: Json = (metadata.get("subgraph_metadata") or [{}])[0]
    return first


def entries(metadata: Json, side: str) -> list[Json]:
    """Returns the TensorMetadata of each "input" or "output"."""
    found: list[Json] = subgraph(metadata).get(f"{side}_tensor_metadata", [])
    return found


def units(owner: Json, kind: str, field: str = "process_units") -> list[Json]:
    """Returns the options of the process units of one kind, such as "NormalizationOptions"."""
    return [u.get("options", {}) for u in owner.get(field, []) if u.get("options_type") == kind]


def content(entry: Json, kind: str) -> Json | None:
    """Returns a tensor's content properties if they are of this kind."""
    described = entry.get("content", {})
    if described.get("content_properties_type") != kind:
        return None
    properties: Json = described.get("content_properties", {})
    return properties


def files(owner: Json, *kinds: str) -> list[Json]:
    return [file for file in owner.get("associated_files", []) if file.get("type") in kinds]


def tokenizers(metadata: Json, kind: str) -> list[Json]:
    """Returns the options of the tokenizers of one kind, on the subgraph or on its inputs."""
    on_tensors = [unit for entry in entries(metadata, "input") for unit in units(entry, kind)]
    return units(subgraph(metadata), kind, "input_process_units") + on_tensors


def set_unit(owner: Json, kind: str, options: Json, field: str = "process_units") -> None:
    """Makes `options` those of the only unit of its kind, which goes last."""
    others = [unit for unit in owner.get(field, []) if unit.get("options_type") != kind]
    owner[field] = [*others, {"options_type": kind, "options": options}]


def custom(metadata: Json, name: str) -> bytes | None:
    found = (c for c in subgraph(metadata).get("custom_metadata", []) if c.get("name") == name)
    return next((bytes(entry.get("data", b"")) for entry in found), None)


def set_custom(metadata: Json, name: str, data: bytes | None) -> None:
    others = [c for c in subgraph(metadata).pop("custom_metadata", []) if c.get("name") != name]
    if kept := others + ([] if data is None else [{"name": name, "data": data}]):
        subgraph(metadata)["custom_metadata"] = kept


def has_labels(metadata: Json) -> bool:
    return any(files(entry, *LABELS) for entry in entries(metadata, "output"))
