"""Labels in JSON, YAML and TF Object Detection label maps."""

from typing import Any

from writer_utils._errors import Error
from writers._text.label_formats.numbering import Numbered, as_index
from writers._text.label_formats.tabular import INDEX_COLUMNS, NAME_COLUMNS, column_key
from writers._text.lines import UserFile

# Where a larger document keeps its labels. The first that is present wins.
_HOLDERS = (
    "id2label",
    "label2id",
    "names",
    "categories",
    "label_names",
    "class_names",
    "classes",
    "labels",
    "class_indices",
    "class_to_idx",
    "idx_to_class",
)


def labels_within(document: Any) -> Any:
    """Returns the part of a config or a dataset's description that holds labels, if any."""
    holders = (document.get(key) for key in _HOLDERS) if isinstance(document, dict) else ()
    return next((holder for holder in holders if isinstance(holder, dict | list)), None)


def from_document(document: Any, file: UserFile) -> Numbered:
    labels = labels_within(document) or document
    found = None
    if isinstance(labels, list):
        found = _from_records(labels) or _complete(list(enumerate(map(_name, labels))))
    elif isinstance(labels, dict):
        by_index = _complete([(as_index(key), _name(value)) for key, value in labels.items()])
        by_name = _complete([(as_index(value), _name(key)) for key, value in labels.items()])
        # Classes may be named by numbers, as in {"10": 2}. Only an index is a bare number then.
        are_indices = all(type(value) is int for value in labels.values())
        found = (
            (by_name if are_indices and "id2label" not in document else None) or by_index or by_name
        )
    if found is None:
        raise Error(
            f"{file.name} holds no labels. Give a list of names, a map between indices and names, "
            f"or an object that has one of those under {', '.join(_HOLDERS[:4])} or labels."
        )
    return found


def from_label_map(message: dict[str, list[Any]], file: UserFile) -> Numbered:
    items = [item for item in message.get("item", []) if isinstance(item, dict)]
    found = _from_records([{field: values[0] for field, values in i.items()} for i in items])
    if not found or not all("id" in item for item in items):
        raise Error(f"{file.name} is not a label map. Give each `item` an `id` and a `name`.")
    return Numbered([pair for pair in found.pairs if pair[0]], counts_from_one=True)


def _from_records(records: list[Any]) -> Numbered | None:
    """Reads objects with a name and perhaps an id, such as COCO's categories."""
    if not records or not all(isinstance(record, dict) for record in records):
        return None
    pairs = [
        (as_index(_first(record, INDEX_COLUMNS, position)), _name(record))
        for position, record in enumerate(records)
    ]
    found = _complete(pairs)
    return found and found._replace(counts_from_one=True)


def _complete(pairs: list[tuple[Any, Any]]) -> Numbered | None:
    return None if any(None in pair for pair in pairs) else Numbered(pairs)


def _name(value: Any) -> str | None:
    if isinstance(value, list) and value:
        value = value[-1]  # Keras' ImageNet index holds a WordNet id, and then the name.
    elif isinstance(value, dict):
        value = _first(value, NAME_COLUMNS, ...)
    if value is None:
        return ""
    return str(value) if isinstance(value, str | int | float) else None


def _first(record: dict[Any, Any], keys: tuple[str, ...], default: Any) -> Any:
    fields = {column_key(str(key)): value for key, value in record.items()}
    return next((fields[key] for key in keys if fields.get(key) not in (None, "")), default)
