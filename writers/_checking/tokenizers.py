"""Rules for text inputs and their tokenizers."""

import re
from collections.abc import Iterator

from writer_utils._flatbuffer.decoder import Json
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import MEDIAPIPE, MEDIAPIPE_1, NATIVE, TASK_LIBRARY
from writers._checking.subject import Subject
from writers._description import parts
from writers._description.bert_roles import ROLES
from writers._description.layouts import known_token_count
from writers._text import vocabulary
from writers._text.patterns import pattern_problem

REGEX, WORDPIECE, PIECES = (
    "RegexTokenizerOptions",
    "BertTokenizerOptions",
    "SentencePieceTokenizerOptions",
)
_GIVE_VOCABULARY = "--vocab FILE"
_REGEX_LINE = re.compile(rb"[^ ]* \s*[-+]?[0-9]{1,10}(?![0-9]).*", re.DOTALL)
_CASED_TOKEN = re.compile(rb"^(##)?[A-Z][a-z]+\r?$", re.MULTILINE)

RULES = Rules()


def takes_ids(subject: Subject) -> bool:
    return subject.inputs[0].tensor.type_name != "STRING"


def is_bert(subject: Subject) -> bool:
    return takes_ids(subject) and len(subject.inputs) > 1


def tokenizer(subject: Subject) -> tuple[str, Json]:
    """Returns the kind and options of the tokenizer, if it is where runtimes look for it."""
    if is_bert(subject):
        units = parts.subgraph(subject.metadata).get("input_process_units", [])[:1]
        kinds = [WORDPIECE, PIECES]
    else:
        units, kinds = subject.inputs[0].described.get("process_units", []), [REGEX]
    found = (unit for unit in units if unit.get("options_type") in kinds and takes_ids(subject))
    return next(((unit["options_type"], unit.get("options", {})) for unit in found), ("", {}))


def _files(subject: Subject, *kinds: str) -> Iterator[tuple[str, bytes]]:
    kind, options = tokenizer(subject)
    for file in options.get("sentencePiece_model" if kind == PIECES else "vocab_file", [])[:1]:
        if kind in kinds and (data := subject.file(file)) is not None:
            yield f"the tokenizer's file {file['name']!r:.80}", data


@RULES(
    error=NATIVE,
    says=["All input tensors should have type int32", "Type mismatch for tensor"],
    fix="`write --adapt`",
)
def token_type(subject: Subject) -> Faults:
    """Token ids are int32."""
    for edge in subject.inputs if takes_ids(subject) else ():
        if (kind := edge.tensor.type_name) != "INT32":
            fix = (
                subject.adapt()
                if kind == "INT64"
                else "No metadata can help. Export it with int32 ids."
            )
            yield Fault(edge.place, "Runtimes give token ids as int32.", fix)


@RULES(error=NATIVE, says=["Model should take 2-D input tensors"], fix="`write --adapt`")
def token_shape(subject: Subject) -> Faults:
    """Token ids are `[1,L]`, all of one length."""
    for edge in subject.inputs if takes_ids(subject) else ():
        if len(edge.dims) == 1:
            yield Fault(
                edge.place,
                "It is not [1,L].",
                subject.adapt(),
                None if is_bert(subject) else MEDIAPIPE,
            )
        elif edge.dims != (1, *subject.inputs[0].dims[-1:]):
            yield Fault(
                edge.place, "It is not [1,L], with one L.", "No metadata can help. Export it so."
            )


@RULES(error=MEDIAPIPE_1, says=["tensor shapes differ"], fix="`write --adapt --size`")
def bert_dynamic_length(subject: Subject) -> Faults:
    """BERT's inputs have a fixed length."""
    edge = subject.inputs[0]
    if is_bert(subject) and edge.tensor.shape.dims[-1:] == (-1,):
        yield Fault(edge.place, "Its length is dynamic.", subject.adapt("--size LENGTH"))


@RULES(warning=NATIVE)
def regex_dynamic_length(subject: Subject) -> Faults:
    """A regex tokenizer's input has a fixed length."""
    edge = subject.inputs[0]
    if tokenizer(subject)[0] == REGEX and edge.tensor.shape.dims[-1:] == (-1,):
        cause = f"Its length is dynamic, and every text is cut to the stored {edge.dims[-1]}."
        yield Fault(edge.place, cause, subject.adapt("--size LENGTH"))


@RULES(error=NATIVE)
def bert_input_count(subject: Subject) -> Faults:
    """BERT has three inputs."""
    if is_bert(subject) and (count := len(subject.inputs)) != 3:
        fix = subject.adapt() if count == 2 else "No metadata can help. Export it with three."
        yield Fault("the inputs", f"There are {count}, and runtimes fill three.", fix)


@RULES(
    error=MEDIAPIPE,
    warning=TASK_LIBRARY,
    says=["Input tensor indices form the set"],
    fix="`write` again",
)
def bert_input_names(subject: Subject) -> Faults:
    """BERT's inputs are named `ids`, `mask` and `segment_ids` in the metadata."""
    names = [edge.described.get("name", "") for edge in subject.inputs]
    if is_bert(subject) and len(names) == 3 and sorted(names) != sorted(ROLES):
        cause = f"Their names are {names!r:.120}, so runtimes cannot tell which is which."
        yield Fault("the inputs", cause, subject.write())


@RULES(
    error=NATIVE,
    says=["No tokenizer metadata found", "No metadata or input process unit found"],
    fix="`write --vocab`",
)
def tokenizer_missing(subject: Subject) -> Faults:
    """A regex tokenizer is on the input, and BERT's on the subgraph, with its file packed."""
    if takes_ids(subject) and not list(_files(subject, REGEX, WORDPIECE, PIECES)):
        owner = "subgraph" if is_bert(subject) else "input"
        cause = "Its file is not packed." if tokenizer(subject)[0] else f"The {owner} has none."
        yield Fault("the tokenizer", cause, subject.write(_GIVE_VOCABULARY))


@RULES(error=NATIVE, says=["Invalid delim_regex_pattern"], fix="`write` again")
def regex_pattern_missing(subject: Subject) -> Faults:
    """A regex tokenizer has a pattern."""
    kind, options = tokenizer(subject)
    if kind == REGEX and "delim_regex_pattern" not in options:
        yield Fault("the tokenizer", "It has no delimiter pattern.", subject.write())


@RULES(error=TASK_LIBRARY)
def text_input_unnamed(subject: Subject) -> Faults:
    """Each input's entry has a name."""
    for edge in subject.inputs:
        if edge.entry is not None and "name" not in edge.entry:
            yield Fault(
                edge.place, "Its entry has no name, which crashes the runtime.", subject.write()
            )


@RULES(warning=NATIVE)
def regex_pattern(subject: Subject) -> Faults:
    """RE2 can compile the delimiter pattern."""
    pattern = tokenizer(subject)[1].get("delim_regex_pattern", "")
    if problem := pattern_problem(pattern):
        cause = f"{pattern!r:.80} does not compile, since {problem}. Each text becomes one token."
        yield Fault("the tokenizer", cause, subject.write("--delimiter-pattern RE2"))


@RULES(error=NATIVE)
def regex_vocabulary_line(subject: Subject) -> Faults:
    """Each line is a token, one space and an id."""
    for place, data in _files(subject, REGEX):
        for number, line in enumerate(data.split(b"\n"), 1):
            if line and not _REGEX_LINE.fullmatch(line):
                yield Fault(
                    place,
                    f"Line {number:,} is {line.decode(errors='replace')!r:.80}.",
                    subject.edit(),
                )
                break


def _lacking(subject: Subject, kind: str, needed: tuple[str, ...]) -> Faults:
    for place, data in _files(subject, kind):
        tokens = {line.rstrip(b"\r").split(b" ")[0] for line in data.split(b"\n")}
        if missing := [token for token in needed if token.encode() not in tokens]:
            is_hidden = data.startswith(b"\xef\xbb\xbf" + missing[0].encode())
            cause = (
                f"A byte order mark hides {missing[0]}."
                if is_hidden
                else f"It lacks {' and '.join(missing)}."
            )
            yield Fault(
                place, cause, subject.edit() if is_hidden else subject.write(_GIVE_VOCABULARY)
            )


@RULES(error=NATIVE, says=["RegexTokenizer doesn't have <PAD> token"], fix="`write --vocab`")
def regex_special_tokens(subject: Subject) -> Faults:
    """A regex vocabulary has `<PAD>` and `<UNKNOWN>`."""
    return _lacking(subject, REGEX, vocabulary.REGEX_TOKENS)


@RULES(warning=NATIVE)
def wordpiece_special_tokens(subject: Subject) -> Faults:
    """A WordPiece vocabulary has `[CLS]`, `[SEP]` and `[UNK]`."""
    return _lacking(subject, WORDPIECE, vocabulary.WORDPIECE_TOKENS)


@RULES(warning=NATIVE)
def wordpiece_lines(subject: Subject) -> Faults:
    """A WordPiece vocabulary has no carriage returns or blank lines."""
    for place, data in _files(subject, WORDPIECE):
        if b"\r\n" in data:
            yield Fault(
                place, "With its carriage returns, every id is 0.", subject.edit(), TASK_LIBRARY
            )
        if b"" in (lines := data.rstrip().splitlines()):
            cause = f"Line {lines.index(b'') + 1:,} is blank, so later ids may be off by one."
            yield Fault(
                place, cause, subject.edit("delete that line or type an unused token on it")
            )


@RULES(warning=NATIVE)
def wordpiece_cased(subject: Subject) -> Faults:
    """A WordPiece vocabulary is uncased, because runtimes lowercase the text."""
    for place, data in _files(subject, WORDPIECE):
        if (count := len(_CASED_TOKEN.findall(data))) > max(1, data.count(b"\n") // 20):
            cause = f"{count:,} of its tokens have capitals, and can never match."
            yield Fault(place, cause, "No metadata can help. Use an uncased model.")


@RULES(error=NATIVE, says=["gather index out of bounds"], fix="`write --vocab`")
def vocabulary_too_large(subject: Subject) -> Faults:
    """The model has an embedding for every id."""
    for place, data in _files(subject, REGEX, WORDPIECE):
        ids = vocabulary.id_count(data, tokenizer(subject)[0] == REGEX)
        if (rows := known_token_count(subject.graph)) and ids > rows:
            cause = f"It has ids for {ids:,} tokens, and the model fails on those past {rows:,}."
            yield Fault(place, cause, subject.write(_GIVE_VOCABULARY))


@RULES(error=NATIVE)
def sentencepiece_model(subject: Subject) -> Faults:
    """A SentencePiece tokenizer's file is a SentencePiece model."""
    for place, data in _files(subject, PIECES):
        if not vocabulary.is_sentencepiece(data):
            yield Fault(
                place, "It is not a SentencePiece model.", subject.write("--sentencepiece FILE")
            )
