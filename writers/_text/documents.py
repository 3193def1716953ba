"""JSON, YAML, Python literals and protobuf text, as plain values and within limits."""

import ast
import json
import re
import warnings
from typing import Any

from writer_utils._errors import Error
from writers._text.lines import UserFile

MAX_DEPTH = 64
# The parsers of these forms take a hundred times the text's size in memory, or more.
_MAX_SLOW_SIZE = 4 << 20

_PROTO_TOKEN = re.compile(
    r"""\s+|#.*|[,;:]|(?P<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w.+-]+)|(?P<mark>.)"""
)


def read_document(file: UserFile) -> Any:
    """Reads JSON, a Python literal or YAML, whichever the file's name and start say it is."""
    if file.suffix == ".json":
        return read_json(file)
    if file.suffix in (".yaml", ".yml") or not file.text().lstrip().startswith(("{", "[")):
        return _read_yaml(file)
    try:
        return read_json(file)
    except Error as not_json:
        try:
            return _literal(_modest_text(file).strip())
        except ValueError:
            raise not_json from None


def read_json(file: UserFile) -> Any:
    text = file.text()
    try:
        return json.loads(text, object_pairs_hook=_unique)
    except RecursionError:
        raise _too_deep(file) from None
    except ValueError as error:
        raise Error(f"{file.name} is not valid JSON: {error}. Correct it.") from None


def read_text_proto(file: UserFile) -> dict[str, list[Any]]:
    """Returns the values of each field as a list, of strings or of further messages."""
    messages: list[dict[str, list[Any]]] = [{}]
    field, in_list = None, False
    text = _modest_text(file)
    for token in _PROTO_TOKEN.finditer(text):
        word, mark = token["text"], token["mark"]
        try:
            if word and field is None:
                field = word
            elif word and field:
                value = _literal(word) if word[0] in "\"'" else word
                messages[-1].setdefault(field, []).append(_from_octal_escapes(value, word))
                field = field if in_list else None
            elif mark in ("{", "<") and field:
                messages.append({})
                messages[-2].setdefault(field, []).append(messages[-1])
                field = None
            elif mark in ("}", ">") and len(messages) > 1:
                messages.pop()
            elif mark in ("[", "]"):
                in_list = mark == "[" and field is not None
                field = field if mark == "[" else None
            elif mark and mark != "/":  # A slash is part of an extension's name.
                raise ValueError
        except ValueError:
            line = text.count("\n", 0, token.start()) + 1
            raise Error(
                f"Line {line:,} of {file.name} has a stray {token[0]!r:.40}. Correct it."
            ) from None
        if len(messages) > MAX_DEPTH:
            raise _too_deep(file)
    if len(messages) > 1:
        raise Error(f"{file.name} ends before its last closing brace. Check that it is whole.")
    return messages[0]


def _from_octal_escapes(value: str, token: str) -> str:
    """Protobuf writes text that is not ASCII as escaped UTF-8 bytes."""
    is_bytes = token.isascii() and re.search(r"\\[0-3x]", token)
    return value.encode("latin-1").decode() if is_bytes else value


def _read_yaml(file: UserFile) -> Any:
    import yaml

    text, depth = _modest_text(file), 0
    try:
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise _too_deep(file)
            if isinstance(event, yaml.AliasEvent):
                raise Error(f"{file.name} uses a YAML alias, which is not read. Write it out.")
        # This loader keeps every scalar as text, so a class named "no" or "007" stays as it is.
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        if isinstance(error, Error):
            raise
        cause = " ".join(str(error).replace('"<unicode string>", ', "").split())
        raise Error(f"{file.name} is not valid YAML: {cause!r:.200}. Correct it.") from None


def _literal(text: str) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of unknown escapes.
            return ast.literal_eval(text)
    except (SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        raise ValueError from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise ValueError(f"the key {key!r:.60} has two values")
    return found


def _modest_text(file: UserFile) -> str:
    if len(file.data) > _MAX_SLOW_SIZE:
        raise Error(
            f"{file.name} is over the limit of {_MAX_SLOW_SIZE >> 20} MiB for its format. "
            "Save it as JSON or as plain lines."
        )
    return file.text()


def _too_deep(file: UserFile) -> Error:
    return Error(f"{file.name} is nested too deeply. Check that it is the right file.")
