"""Rules for the metadata as a whole."""

import re
from collections import Counter

from writer_utils._errors import plural
from writer_utils._metadata import min_parser_version
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import ANDROID_STUDIO, MEDIAPIPE, NATIVE
from writers._checking.subject import Subject
from writers._description import parts

RULES = Rules()

_PLACE = "the metadata"
_NEWEST_PARSER = [1, 5, 0]


@RULES(
    error=NATIVE, says=["Invalid metadata schema version: expected M001, got"], fix="`write` again"
)
def metadata_outside(subject: Subject) -> Faults:
    """Metadata lies inside the FlatBuffer."""
    if (buffer := subject.model.metadata_table) and buffer["offset"] > 1:
        yield Fault(_PLACE, "It is stored outside the FlatBuffer.", subject.write())


@RULES(error=NATIVE + ANDROID_STUDIO)
def metadata_no_subgraphs(subject: Subject) -> Faults:
    """A list of subgraphs is not empty."""
    if subject.metadata.get("subgraph_metadata") == []:
        yield Fault(_PLACE, "Its subgraph_metadata is an empty list.", subject.write())


@RULES(
    error=MEDIAPIPE,
    warning=ANDROID_STUDIO,
    says=["is smaller than the minimum version", "stoi"],
    fix="`write` again",
)
def parser_version(subject: Subject) -> Faults:
    """`min_parser_version` is a version, and at most 1.5.0."""
    version = subject.metadata.get("min_parser_version", "1.0.0")
    numbers = [re.match(r"\s*\+?[0-9]{1,9}(?![0-9])", part) for part in version.split(".")[:3]]
    for number, newest in zip(numbers, _NEWEST_PARSER, strict=False):
        if not number or int(number[0]) > newest:
            needed = min_parser_version(subject.metadata)
            cause = f"Its min_parser_version is {version!r:.40}; its content needs only {needed}."
            yield Fault(_PLACE, cause, subject.write())
        if not number or int(number[0]) != newest:
            return


def entry_count(subject: Subject, side: str) -> Faults:
    tensors = subject.inputs if side == "input" else subject.outputs
    entries = parts.subgraph(subject.metadata).get(f"{side}_tensor_metadata")
    if entries is not None and len(entries) != len(tensors):
        cause = f"It describes {plural(len(entries), side)}, and the model has {len(tensors)}."
        yield Fault(_PLACE, cause, subject.write())


@RULES(error=ANDROID_STUDIO, warning=NATIVE)
def input_entries(subject: Subject) -> Faults:
    """There is one entry for each input."""
    return entry_count(subject, "input")


@RULES(
    error=NATIVE + ANDROID_STUDIO,
    says=["Mismatch between number of output tensors", "is missing TensorMetadata"],
    fix="`write` again",
)
def output_entries(subject: Subject) -> Faults:
    """There is one entry for each output."""
    return entry_count(subject, "output")


@RULES(
    error=NATIVE, says=["Found multiple ProcessUnits with type="], fix="`extract`, edit and `apply`"
)
def unit_repeated(subject: Subject) -> Faults:
    """A tensor has at most one process unit of each kind."""
    for edge in subject.inputs + subject.outputs:
        kinds = Counter(
            unit.get("options_type") for unit in edge.described.get("process_units", [])
        )
        for kind in (kind for kind, count in kinds.items() if kind and count > 1):
            yield Fault(
                edge.place,
                f"It has {kinds[kind]} {kind}.",
                subject.edit("keep one of them in the JSON"),
            )


def file_unnamed(subject: Subject) -> Faults:
    """Each file of an output has a name."""
    for edge in subject.outputs:
        if any("name" not in file for file in edge.described.get("associated_files", [])):
            yield Fault(
                edge.place, "One of its files has no name.", subject.edit("name it in the JSON")
            )
