"""Running a text classifier with one input."""

from writers._checking.subject import Subject
from writers._inference import from_metadata
from writers._inference.scores import Classifier


def pipeline(subject: Subject, locale: str | None) -> Classifier:
    return Classifier(from_metadata.text_input(subject), from_metadata.heads(subject, locale))
