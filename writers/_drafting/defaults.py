"""Settings from `--config` files, and from what an exporter left in the model."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from writer_utils._container.members import EXPORTER_FILES, is_exporter_data
from writer_utils._container.model_file import ModelFile
from writer_utils._errors import Error, warn
from writer_utils._flatbuffer.decoder import Json
from writers._description import parts
from writers._drafting import values
from writers._drafting.settings import Settings
from writers._drafting.values import HeadFile
from writers._text.documents import read_document
from writers._text.label_formats.structured import labels_within
from writers._text.lines import UserFile

_CREDITS = ("description", "author", "license", "version")


def with_defaults(settings: Settings, model: ModelFile, earlier: Json) -> Settings:
    """Options win over configs, those over the metadata, and that over the exporter's data."""
    found = {}
    if exported := exporter_data(model):
        found = _named(*exported)
        found = {option: value for option, value in found.items() if not earlier.get(option)}
        if parts.has_labels(earlier):
            found.pop("labels", None)
    for file in settings.config:
        found |= configured(file)
    unset = {option: v for option, v in found.items() if getattr(settings, option) in (None, ())}
    return replace(settings, **unset)


def exporter_data(model: ModelFile) -> tuple[Json, UserFile] | None:
    """Returns what Ultralytics packs: the names of the classes, the kind of head, and credits."""
    for name in "metadata.json", *EXPORTER_FILES:
        if name in model.archive.members and (
            name == "metadata.json" or is_exporter_data(model, name)
        ):
            file = UserFile(f"{name!r} in {model.noun}", model.archive.read(name))
            with suppress(Error):  # Another tool's file of that name is none of our business.
                if isinstance(data := read_document(file), dict) and "names" in data:
                    return data, file
    return None


def configured(file: UserFile) -> Json:
    config = read_document(file)
    try:
        found = (
            _named(config, file) | _preprocessing(config, file) if isinstance(config, dict) else {}
        )
    except values.Expected as expected:
        raise Error(
            f"{file.name} has a mean, std or rate that is not {expected}. Correct it."
        ) from None
    if not found:
        raise Error(
            f"{file.name} holds no labels, mean, std or sample rate. Give a config.json or "
            "preprocessor_config.json from Hugging Face or timm, or Ultralytics' metadata.yaml."
        )
    return found


def _named(config: Json, file: UserFile) -> Json:
    found: Json = (
        {"labels": (HeadFile(None, file._replace(path="")),)} if labels_within(config) else {}
    )
    if "names" in config:
        found |= {key: config[key] for key in _CREDITS if isinstance(config.get(key), str)}
    return found


def _preprocessing(config: Json, file: UserFile) -> Json:
    found: Json = {}
    if config.get("sampling_rate"):
        found["sample_rate"] = values.count(config["sampling_rate"])
    if config.get("do_flip_channel_order"):
        warn(
            f"{file.name} asks for BGR pixels, and runtimes give RGB. Export with that swap inside."
        )
    timm = config.get("pretrained_cfg", config)
    if isinstance(timm, dict) and "input_size" in timm and "mean" in timm:
        return found | _on_pixels(timm["mean"], timm.get("std"), 1 / 255)
    normalizes = config.get("do_normalize", "image_mean" in config)
    if "image_mean" not in config and (normalizes or "do_rescale" not in config):
        return found
    mean, std = (config["image_mean"], config.get("image_std")) if normalizes else (0, 1)
    rescales = config.get("do_rescale", True)
    scale = values.fraction(config.get("rescale_factor", 1 / 255)) if rescales else 1
    # EfficientNet's processor may subtract 1 after rescaling, and divide by the std twice.
    shift = 1 if rescales and config.get("rescale_offset") else 0
    power = 2 if normalizes and config.get("include_top") else 1
    mean, std = [m + shift for m in values.numbers(mean)], [s**power for s in values.numbers(std)]
    return found | _on_pixels(mean, std, scale)


def _on_pixels(mean: Any, std: Any, scale: float) -> Json:
    """Configs give values for rescaled pixels, and metadata needs them for 0-255."""
    return {
        key: values.numbers([round(value / scale, 6) for value in values.numbers(given)])
        for key, given in (("mean", mean), ("std", std))
    }
