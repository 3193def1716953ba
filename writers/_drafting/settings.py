"""The options of `write`, checked and with their files loaded."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from writer_utils._errors import Error
from writers._drafting import values
from writers._drafting.values import HeadFile
from writers._text.lines import UserFile

PRESETS = {
    "raw": ((0.0,), (1.0,)),
    "unit": ((0.0,), (255.0,)),
    "signed": ((127.5,), (127.5,)),
    "imagenet": ((123.675, 116.28, 103.53), (58.395, 57.12, 57.375)),
}
CHOICES = {
    "background": ("add", "drop"),
    "normalize": tuple(PRESETS),
    "score_transform": ("identity", "log", "inverse-logistic"),
    "activation": ("none", "sigmoid", "softmax"),
    "box_sizes": ("exponential", "linear"),
    "yolo_head": ("v5", "v8", "end-to-end"),
    "coordinates": ("relative", "pixel"),
}
GENERAL_FIELDS = ("name", "version", "description", "author", "license")
# Options that suit any model, and so say nothing about its task.
NEUTRAL = frozenset({*GENERAL_FIELDS, "files", "custom_metadata"})

_FLAGS = {"roles": "--role", "files": "--file"}


def flag(option: str) -> str:
    return _FLAGS.get(option, f"--{option.replace('_', '-')}")


def _option(convert: Callable[[Any], Any], default: Any = None) -> Any:
    return field(default=default, metadata={"convert": convert})


def _choice(option: str) -> Any:
    return _option(lambda value: values.choice(value, CHOICES[option]))


@dataclass(frozen=True, repr=False, eq=False)
class Settings:
    """`given` names the options that the user gave, as opposed to defaults found later."""

    task: str | None = _option(values.text)
    labels: tuple[HeadFile, ...] = _option(values.labels, ())
    locale_labels: tuple[HeadFile, ...] = _option(values.locale_labels, ())
    background: str | None = _choice("background")
    mean: tuple[float, ...] | None = _option(values.numbers)
    std: tuple[float, ...] | None = _option(values.numbers)
    normalize: str | None = _choice("normalize")
    config: tuple[UserFile, ...] = _option(values.configs, ())
    vocab: UserFile | None = _option(values.vocabulary)
    sentencepiece: UserFile | None = _option(values.binary)
    delimiter_pattern: str | None = _option(values.text)
    sample_rate: int | None = _option(values.count)
    channels: int | None = _option(values.count)
    calibration: tuple[HeadFile, ...] = _option(values.calibration, ())
    score_transform: str | None = _choice("score_transform")
    default_score: float | None = _option(values.number)
    score_threshold: float | None = _option(values.number)
    activation: str | None = _choice("activation")
    anchors: UserFile | None = _option(values.document)
    box_scales: tuple[float, ...] | None = _option(values.numbers)
    box_sizes: str | None = _choice("box_sizes")
    roles: tuple[tuple[str, str | int], ...] = _option(lambda given: tuple(dict(given).items()), ())
    name: str | None = _option(values.text)
    version: str | None = _option(values.text)
    description: str | None = _option(values.text)
    author: str | None = _option(values.text)
    license: str | None = _option(values.text)
    files: tuple[tuple[str, UserFile], ...] = _option(values.extra_files, ())
    custom_metadata: tuple[tuple[str, UserFile], ...] = _option(values.named_files, ())
    adapt: bool = _option(bool, False)
    size: tuple[int, ...] | None = _option(values.size)
    signature: str | None = _option(values.text)
    yolo_head: str | None = _choice("yolo_head")
    coordinates: str | None = _choice("coordinates")
    iou_threshold: float | None = _option(values.fraction)
    max_boxes: int | None = _option(values.count)
    given: frozenset[str] = frozenset()

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        converters = {f.name: f.metadata["convert"] for f in fields(cls) if f.metadata}
        found = {}
        for option, value in options.items():
            if option not in converters:
                raise TypeError(f"write() got an unexpected keyword argument {option!r}")
            try:
                if value is not None and value is not False:
                    found[option] = converters[option](value)
            except values.Expected as expected:
                raise Error(f"{flag(option)} takes {expected}, not {value!r:.80}.") from None
        given = frozenset(option for option, value in found.items() if value != ())
        if "normalize" in given:
            if given & {"mean", "std"}:
                raise Error("--normalize sets both mean and std. Give it, or them, but not both.")
            found["mean"], found["std"] = PRESETS[found["normalize"]]
        return cls(**found, given=given)

    def paths(self) -> Iterator[str]:
        """Yields the path of every file that was read."""
        return _paths(tuple(vars(self).values()))


def _paths(value: object) -> Iterator[str]:
    if isinstance(value, UserFile):
        yield from filter(None, [value.path])
    elif isinstance(value, tuple):
        for item in value:
            yield from _paths(item)
