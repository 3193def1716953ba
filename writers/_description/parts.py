"""Finding things in metadata that is in the JSON form."""

from writer_utils._flatbuffer.decoder import Json

AXIS_LABELS = "TENSOR_AXIS_LABELS"
VALUE_LABELS = "TENSOR_VALUE_LABELS"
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
