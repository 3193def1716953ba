"""Running a text embedder."""

from writers._checking.subject import Subject
from writers._inference import from_metadata
from writers._inference.scores import Embedder


def pipeline(subject: Subject, locale: str | None) -> Embedder:
    return Embedder(from_metadata.text_input(subject))
