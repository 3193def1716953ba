"""A file that is yet to be written, as a list of new bytes and runs of the source."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO

from writer_utils._source import Source, Span

_CHUNK = 1 << 20


@dataclass(frozen=True)
class Output:
    source: Source
    pieces: list[bytes | Span]

    def to_bytes(self) -> bytes:
        return b"".join(self.source.read(*p) if isinstance(p, Span) else p for p in self.pieces)

    def write_to(self, file: IO[bytes]) -> None:
        """Writes in order, holding no more than a chunk of the source at a time."""
        for piece in self.pieces:
            if isinstance(piece, Span):
                for start in range(piece.start, piece.end, _CHUNK):
                    file.write(self.source.read(start, min(_CHUNK, piece.end - start)))
            else:
                file.write(piece)


def patched(source: Source, span: Span, patches: Mapping[int, bytes]) -> Iterator[bytes | Span]:
    """Yields the pieces of `span` with each patch laid over the bytes at its position."""
    position = span.start
    for start, patch in sorted(patches.items()):
        if start < position or start + len(patch) > span.end:
            raise source.damaged(f"two of its parts claim byte {start:,}")
        yield Span(position, start - position)
        yield patch
        position = start + len(patch)
    yield Span(position, span.end - position)
