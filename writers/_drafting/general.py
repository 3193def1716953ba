"""The step for what any model may have: credits, extra files and custom metadata."""

from writer_utils._metadata import file_names
from writers._description import parts
from writers._description.files import add_file
from writers._drafting.draft import Draft
from writers._drafting.settings import GENERAL_FIELDS


def describe_general(draft: Draft) -> None:
    settings, metadata = draft.settings, draft.metadata
    for field in GENERAL_FIELDS:
        if (value := getattr(settings, field)) is not None:
            metadata[field] = value or None  # An empty value removes the field.
    for name, file in settings.files:
        add_file(draft.files, name, file)
        if name not in file_names(metadata):
            metadata.setdefault("associated_files", []).append({"name": name})
    for name, file in settings.custom_metadata:
        parts.set_custom(metadata, name, file.data)
