"""The parts of a pipeline, as a model's metadata describes them."""

from writer_utils._errors import Error
from writer_utils._flatbuffer.decoder import Json
from writers._checking import tokenizers
from writers._checking.calibration import UNIT as CALIBRATION_UNIT
from writers._checking.subject import Head, Subject
from writers._description import parts
from writers._description.bert_roles import ROLES
from writers._description.layouts import image_layout
from writers._description.normalization import Normalization
from writers._inference.images import ImageInput
from writers._inference.runner import Input
from writers._inference.scores import Classes
from writers._inference.texts import BertInput, RegexInput, StringInput


def lacking(subject: Subject, what: str, options: str = "") -> Error:
    return Error(f"{subject.model.name} lacks {what}. {subject.write(options)}")


def image_input(subject: Subject) -> ImageInput:
    edge = subject.inputs[0]
    layout = image_layout(edge.tensor)
    assert layout
    if edge.tensor.type_name == "UINT8":  # Runtimes give it raw pixels, whatever the metadata says.
        return ImageInput(*layout)
    normalization = Normalization.of(edge.described)
    if not normalization or len(normalization.mean) not in (1, layout.channels):
        raise lacking(subject, "a mean and a std", "--mean MEAN --std STD")
    return ImageInput(*layout, *normalization)


def text_input(subject: Subject) -> Input:
    edges = subject.inputs
    if not tokenizers.takes_ids(subject):
        # Of a sentence encoder's three inputs, runtimes fill that for a response's text.
        responses = [
            e.position for e in edges if "res_text" in f"{e.tensor.name} {e.described.get('name')}"
        ]
        return StringInput(len(edges), responses[0] if responses else len(edges) - 1)
    if tokenizers.is_bert(subject):
        return bert_input(subject)
    options = tokenizers.tokenizer(subject)[1]
    vocabulary = _packed(subject, options.get("vocab_file", []))
    if not vocabulary or "delim_regex_pattern" not in options:
        raise lacking(subject, "a tokenizer", "--vocab FILE")
    return RegexInput(edges[0].dims, options["delim_regex_pattern"], vocabulary)


def bert_input(subject: Subject) -> BertInput:
    kind, options = tokenizers.tokenizer(subject)
    is_pieces = kind == tokenizers.PIECES
    if not (
        file := _packed(
            subject, options.get("sentencePiece_model" if is_pieces else "vocab_file", [])
        )
    ):
        raise lacking(subject, "a tokenizer", "--vocab FILE")
    roles = tuple(edge.described.get("name", "") for edge in subject.inputs)
    if not set(roles) <= set(ROLES):
        raise lacking(subject, "the roles of its inputs")
    return BertInput(subject.inputs[0].tensor.shape[-1], roles, file, is_pieces)


def classes(subject: Subject, head: Head, locale: str | None) -> Classes:
    files = [file for file in head.label_files if not locale or file.get("locale") == locale]
    if locale and not files:
        raise lacking(subject, f"labels for the locale {locale!r}", "--locale-labels LOCALE=FILE")
    entry = head.scored.described
    threshold = next(iter(parts.units(entry, "ScoreThresholdingOptions")), None)
    found = Classes(
        _packed(subject, files),
        threshold if threshold is None else threshold.get("global_score_threshold", 0),
    )
    for unit in parts.units(entry, CALIBRATION_UNIT):
        calibration = _packed(subject, parts.files(entry, parts.CALIBRATION))
        transformation = unit.get("score_transformation", "IDENTITY")
        return Classes(
            found.labels, found.threshold, calibration, transformation, unit.get("default_score", 0)
        )
    return found


def heads(subject: Subject, locale: str | None) -> tuple[Classes, ...]:
    """A locale need only be known to one of several heads."""
    known = [any(f.get("locale") == locale for f in head.label_files) for head in subject.heads]
    return tuple(
        classes(subject, head, locale if has_it or not any(known) else None)
        for head, has_it in zip(subject.heads, known, strict=True)
    )


def _packed(subject: Subject, files: list[Json]) -> str | None:
    if files and subject.file(files[0]) is None:
        raise lacking(
            subject, f"the file {files[0].get('name')!r} that its metadata names", "--file FILE"
        )
    return str(files[0]["name"]) if files else None
