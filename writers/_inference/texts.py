"""From a text to tensors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from writers._inference.runner import Array, Runner


class Token(NamedTuple):
    """`start` and `end` count characters of the text."""

    id: int
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class StringInput:
    """The text goes to the input at `position`, and any other input gets an empty one."""

    SOURCE: ClassVar[str] = "str"

    count: int = 1
    position: int = 0

    def feeds(self, runner: Runner, source: str) -> Iterator[list[Array]]:
        texts = [source if position == self.position else "" for position in range(self.count)]
        yield [np.array([text.encode()]) for text in texts]


@dataclass(frozen=True)
class RegexInput:
    SOURCE: ClassVar[str] = "str"

    shape: tuple[int, ...]
    pattern: str
    vocabulary: str

    def feeds(self, runner: Runner, source: str) -> Iterator[list[Array]]:
        import re2

        known = numbered_tokens(runner.file(self.vocabulary))
        ends = [0, *(end for match in re2.finditer(self.pattern, source) for end in match.span())]
        words = [
            source[start:end] for start, end in zip(ends[::2], [*ends[1::2], None], strict=True)
        ]
        ids = [known["<START>"]] if "<START>" in known else []
        ids += [known.get(word, known["<UNKNOWN>"]) for word in words if word]
        padded = ids + [known["<PAD>"]] * self.shape[-1]
        yield [np.array(padded[: self.shape[-1]]).reshape(self.shape)]


@lru_cache(maxsize=4)
def numbered_tokens(vocabulary: bytes) -> dict[str, int]:
    pairs = (line.split() for line in vocabulary.splitlines() if line.strip())
    return {token.decode("utf-8-sig", "replace"): int(id_) for token, id_ in pairs}


@dataclass(frozen=True)
class BertInput:
    """`roles` gives the order of the inputs, and a `length` of -1 follows the text."""

    SOURCE: ClassVar[str] = "str"

    length: int
    roles: tuple[str, ...]
    file: str
    is_sentencepiece: bool = False

    def feeds(self, runner: Runner, source: str) -> Iterator[list[Array]]:
        tokens = self.tokens(runner, source)[: self.length - 2 if self.length > 0 else None]
        yield self.tensors(runner, tokens)

    def tokens(self, runner: Runner, text: str) -> list[Token]:
        # Runtimes lowercase only ASCII letters, and keep accents.
        lowered = text.encode().lower().decode()
        return self._tokenizer(runner)[0](lowered)

    def tensors(self, runner: Runner, *segments: list[Token]) -> list[Array]:
        """Returns `[CLS]`, then each segment with a `[SEP]` after it, then padding."""
        id_of = self._tokenizer(runner)[1]
        ids, segment_ids = [id_of("[CLS]") or 0], [0]
        for number, segment in enumerate(segments):
            ids += [*(token.id for token in segment), id_of("[SEP]") or 0]
            segment_ids += [number] * (len(segment) + 1)
        rows = {"ids": ids, "mask": [1] * len(ids), "segment_ids": segment_ids}
        return [np.array([rows[role] + [0] * (self.length - len(ids))]) for role in self.roles]

    def _tokenizer(self, runner: Runner) -> tuple[Callable[[str], list[Token]], Any]:
        return (sentencepiece_of if self.is_sentencepiece else wordpiece_of)(runner.file(self.file))


@lru_cache(maxsize=4)
def wordpiece_of(vocabulary: bytes) -> tuple[Callable[[str], list[Token]], Any]:
    """Returns a function from a text to its tokens, and one from a token to its id."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    lines = filter(None, vocabulary.splitlines())
    known = {line.decode("utf-8-sig", "replace"): id_ for id_, line in enumerate(lines)}
    tokenizer: Any = Tokenizer(models.WordPiece({"[UNK]": 0} | known, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(
        clean_text=False, strip_accents=False, lowercase=False
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()

    def tokens(text: str) -> list[Token]:
        found = tokenizer.encode(text)
        return [Token(id_, *span) for id_, span in zip(found.ids, found.offsets, strict=True)]

    return tokens, known.get


@lru_cache(maxsize=4)
def sentencepiece_of(model: bytes) -> tuple[Callable[[str], list[Token]], Any]:
    """Like `wordpiece_of`."""
    from sentencepiece import SentencePieceProcessor

    processor: Any = SentencePieceProcessor()
    processor.load_from_serialized_proto(model)

    def tokens(text: str) -> list[Token]:
        found, end = [], 0
        for id_, piece in zip(
            processor.encode(text), processor.encode(text, out_type=str), strict=True
        ):
            start = max(text.find(word := piece.lstrip("▁"), end), end)
            found.append(Token(id_, start, end := start + len(word)))
        return found

    return tokens, processor.piece_to_id
