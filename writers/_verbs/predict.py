"""Running a model from its metadata alone."""

import os
from collections.abc import Iterator
from typing import Any

from writer_utils._errors import Error, printable
from writer_utils._files import replacing
from writer_utils._source import BytesOrPath, StrPath
from writers._inference.results import Category, Prediction
from writers._verbs.delivery import require_not_input
from writers._verbs.session import Session

DEFAULT_TOP = 5
_SHOWN_VALUES = 6
_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


def predict(
    model: BytesOrPath,
    input: Any,
    *,
    top: int | None = DEFAULT_TOP,
    locale: str | None = None,
    question: str | None = None,
    task: str | None = None,
    draw: StrPath | None = None,
) -> Prediction:
    """Runs a model on an image, a sound or a text. Needs the extra `run`.

    An image is a path, bytes, a uint8 array or a Pillow image. A sound is a path, bytes, or a pair
    of samples and their rate. `top=None` keeps every result, and `draw` saves a picture.
    """
    session = Session(model, task, locale)
    if draw is not None:
        require_not_input(draw, [model, input])
        if os.path.splitext(draw)[1].lower() not in _FORMATS:
            raise Error(
                f"{os.fspath(draw)!r} does not say which format to save. End it in .png or .jpg."
            )
        if session.takes != "image":
            raise Error(f"A {session.task.name} takes no image, so there is nothing to draw on.")
    prediction = session.predict(input, top, question)
    if draw is not None:
        with replacing(draw) as file:
            session.picture(input, prediction, file, _FORMATS[os.path.splitext(draw)[1].lower()])
    return prediction


def result_lines(prediction: Prediction) -> list[str]:
    return list(map(printable, _lines(prediction))) or ["nothing found"]


def _lines(prediction: Prediction) -> Iterator[str]:
    for position, head in enumerate(prediction.heads):
        yield from [f"output {position}:"] if prediction.heads[1:] else []
        yield from map(_scored, head)
    for found in prediction.boxes:
        edges = "left {:.2f}, top {:.2f}, right {:.2f}, bottom {:.2f}".format(*found.box)
        yield f"{_scored(found)}  ({edges})"
    yield from (f"{area.score:7.1%}  {area.label}" for area in prediction.areas)
    yield from map(_scored, prediction.answers)
    for vector in prediction.embeddings:
        shown = ", ".join(f"{value:.4g}" for value in vector[:_SHOWN_VALUES])
        yield f"{len(vector):,} values: {shown}{', ...' if vector[_SHOWN_VALUES:] else ''}"


def _scored(found: Category) -> str:
    return f"{found.score:7.3f}  {found.label}"
