"""The steps for text inputs: their roles and their tokenizer."""

from writer_utils._errors import Error
from writer_utils._flatbuffer.decoder import Json
from writers._description import bert_roles, parts
from writers._description.objects import plain
from writers._drafting.draft import Draft
from writers._drafting.roles import earlier_roles, given_roles
from writers._text import vocabulary
from writers._text.lines import UserFile
from writers.metadata_info import (
    BertTokenizerMd,
    RegexTokenizerMd,
    SentencePieceTokenizerMd,
    TensorMd,
)
from writers.metadata_info import _usual as usual

DEFAULT_PATTERN = r"[^\w\']+"
REGEX_OPTIONS = frozenset({"vocab", "delimiter_pattern", "size"})
BERT_OPTIONS = frozenset({"vocab", "sentencepiece", "roles", "size"})

_BERT_UNITS = "BertTokenizerOptions", "SentencePieceTokenizerOptions"


def text_inputs(draft: Draft, *output_roles: str) -> list[TensorMd]:
    """Returns the usual entries for strings, for token ids, or for BERT's inputs."""
    inputs = draft.graph.inputs
    if len(inputs) == 1:
        return [usual.text_md()]
    if inputs[0].type_name == "STRING":
        return [TensorMd() for _ in inputs]
    given = given_roles(draft.graph, draft.settings, "input", bert_roles.ROLES, *output_roles)
    fix = "Say so as in --role ids=0 --role mask=1, with a name or a position for each"
    try:
        roles = bert_roles.bert_roles(inputs, given, fix)
    except Error:
        if given:
            raise
        roles = bert_roles.bert_roles(
            inputs, earlier_roles(draft.graph, draft.earlier, "input", bert_roles.ROLES), fix
        )
    return [TensorMd(role, bert_roles.DESCRIPTIONS[role]) for role in roles]


def describe_tokenizer(draft: Draft) -> None:
    inputs, given = draft.graph.inputs, draft.settings.given
    if inputs[0].type_name == "STRING":
        unused = given & {"vocab", "sentencepiece", "delimiter_pattern"}
    elif len(inputs) == 1:
        unused = given & {"sentencepiece"}
        _describe_regex(draft)
    else:
        unused = given & {"delimiter_pattern"}
        _describe_bert(draft)
    if unused:
        option = min(unused).replace("_", "-")
        draft.problems.append(
            f"A model with {draft.graph} has no use for --{option}. Leave it out."
        )


def _describe_regex(draft: Draft) -> None:
    settings, entry = draft.settings, draft.inputs[0]
    options = next(iter(parts.units(entry, "RegexTokenizerOptions")), {})
    pattern = settings.delimiter_pattern or options.get("delim_regex_pattern") or DEFAULT_PATTERN
    if settings.vocab:
        options.clear()
        name = _pack_vocabulary(draft, settings.vocab, with_ids=True)
        options = _options(RegexTokenizerMd(pattern, name))
    elif not options:
        draft.problems.append(f"The input {draft.graph.inputs[0]} needs a tokenizer. Give --vocab.")
    parts.set_unit(entry, "RegexTokenizerOptions", options | {"delim_regex_pattern": pattern})


def _describe_bert(draft: Draft) -> None:
    settings, subgraph = draft.settings, parts.subgraph(draft.metadata)
    units = subgraph.get("input_process_units", [])
    others = [unit for unit in units if unit.get("options_type") not in _BERT_UNITS]
    if not settings.vocab and not settings.sentencepiece:
        if others == units:
            draft.problems.append(
                "BERT's inputs need a tokenizer. Give --vocab or --sentencepiece."
            )
        return
    subgraph["input_process_units"] = others
    name = settings.vocab and _pack_vocabulary(draft, settings.vocab, with_ids=False)
    tokenizer: BertTokenizerMd | SentencePieceTokenizerMd = BertTokenizerMd(name or "")
    if pieces := settings.sentencepiece:
        tokenizer = SentencePieceTokenizerMd(draft.pack(pieces, "sentencepiece.model"), name)
    others.insert(0, plain(tokenizer.create_metadata(), "ProcessUnit"))  # Only the first is used.


def _pack_vocabulary(draft: Draft, file: UserFile, *, with_ids: bool) -> str:
    if file.suffix == ".json" or (not file.path and file.data.startswith(b'{"')):
        return draft.pack(vocabulary.from_json(file, with_ids=with_ids), "vocab.txt", ".txt")
    return draft.pack(file, "vocab.txt")


def _options(tokenizer: RegexTokenizerMd) -> Json:
    options: Json = plain(tokenizer.create_metadata(), "ProcessUnit")["options"]
    return options
