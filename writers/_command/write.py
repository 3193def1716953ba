"""`tflite-metadata write`."""

from pathlib import Path
from typing import Any

import click

from writers._checking.runtimes import named
from writers._command import arguments
from writers._command.arguments import PATH
from writers._command.report import report
from writers._command.terminal import progress_bar
from writers._drafting.settings import CHOICES
from writers._drafting.tokenizers import DEFAULT_PATTERN
from writers._verbs import write as verb

_EXAMPLES = """\b
Examples:
  tflite-metadata write model.tflite -o out.tflite --labels labels.txt --normalize signed
  tflite-metadata write bert.tflite -o out.tflite --config config.json --vocab vocab.txt
  tflite-metadata write sound.tflite -o out.tflite --labels classes.csv --sample-rate 16000
  tflite-metadata write yolo.tflite -o out.tflite --normalize unit --adapt --for mediapipe
  tflite-metadata write out.tflite --in-place --version 2.0
"""


def _option(flags: str, metavar: str, help: str, **more: Any) -> click.Option:
    name = flags.split()[-1].lstrip("-").replace("-", "_")
    if name in CHOICES:
        more["type"] = click.Choice(CHOICES[name], case_sensitive=False)
    elif "FILE" in metavar:
        more["type"] = PATH
    return click.Option(flags.split(), metavar=metavar or None, help=help, **more)


_OPTIONS = [
    _option(
        "--labels",
        "[HEAD=]FILE",
        "Class names, as text, CSV, JSON, YAML or pbtxt. HEAD is an output's signature key, name "
        "or position. Repeatable.",
        multiple=True,
    ),
    _option("--locale-labels", "LOCALE=[HEAD=]FILE", "Display names. Repeatable.", multiple=True),
    _option("--background", "", "Add a background class before the labels, or drop their first."),
    _option("--mean", "N[,N,N]", "The model gets (pixel - mean) / std, for 0-255 pixels."),
    _option("--std", "N[,N,N]", "See --mean."),
    _option("--normalize", "", "A mean and std by name: 0 to 255, 0 to 1, -1 to 1, or ImageNet's."),
    _option(
        "--config",
        "FILE",
        "Labels, mean and std from a config of Hugging Face, timm or Ultralytics. Repeatable.",
        multiple=True,
    ),
    _option("--vocab", "FILE", "A WordPiece or regex tokenizer's vocabulary."),
    _option("--sentencepiece", "FILE", "A SentencePiece model."),
    _option("--delimiter-pattern", "RE2", f"What lies between tokens. Default: {DEFAULT_PATTERN}"),
    _option("--sample-rate", "HZ", "The rate of the sound that the model takes.", type=int),
    _option("--channels", "N", "The channels of that sound. Default: 1", type=int),
    _option(
        "--calibration", "[HEAD=]FILE", "Scale, slope and offset for each class.", multiple=True
    ),
    _option("--score-transform", "", "Applied before the calibration. Default: identity"),
    _option("--default-score", "N", "For classes without a calibration. Default: 0", type=float),
    _option("--score-threshold", "N", "Results under this score are dropped.", type=float),
    _option("--activation", "", "What turns the model's logits into scores."),
    _option("--anchors", "FILE", "An SSD head's anchors, or the parameters that make them."),
    _option(
        "--ssd", "KEY=VALUE", "One such parameter, such as strides=8,16. Repeatable.", multiple=True
    ),
    _option("--box-scales", "Y,X,H,W", "What an SSD head's box values are divided by."),
    _option("--box-sizes", "", "How an SSD head encodes a box's height and width."),
    _option(
        "--role roles",
        "ROLE=TENSOR",
        "Where names do not tell: ids, mask, segment_ids, location, category, score, start_logits "
        "or end_logits. Repeatable.",
        multiple=True,
    ),
    _option(
        "--adapt",
        "",
        "Add the operators that the runtimes need at the graph's edges.",
        is_flag=True,
    ),
    _option("--size", "WxH|N", "With --adapt: a size for a dynamic image, text or sound."),
    _option("--signature", "KEY", "With --adapt: the signature to keep. Default: the first"),
    _option("--yolo-head", "", "With --adapt: the kind of a YOLO head. Default: detected"),
    _option("--coordinates", "", "With --adapt: how a YOLO head gives boxes. Default: detected"),
    _option(
        "--iou-threshold",
        "N",
        "With --adapt: the overlap that suppresses a box. Default: 0.45",
        type=float,
    ),
    _option("--max-boxes", "N", "With --adapt: how many boxes to give. Default: 100", type=int),
    _option("--name", "TEXT", "The model's name."),
    _option("--version", "TEXT", "The model's version."),
    _option("--description", "TEXT", "What the model does."),
    _option("--author", "TEXT", "Who made the model."),
    _option("--license --licence license", "TEXT", "The model's licence."),
    _option("--file files", "FILE", "Another file to pack. Repeatable.", multiple=True),
    _option(
        "--custom-metadata", "NAME=FILE", "Bytes for a runtime to read. Repeatable.", multiple=True
    ),
]


@click.command(epilog=_EXAMPLES)
@arguments.model
@arguments.destination
@arguments.runtimes("Refuse to write what this runtime cannot run.")
@arguments.task
def write(
    model: str, output: str | None, in_place: bool, ssd: tuple[str, ...], **options: Any
) -> None:
    """Describe MODEL, so that runtimes can use it.

    Whatever its metadata says already is kept, unless an option changes it.
    """
    arguments.require_destination(output, in_place)
    if ssd and options["anchors"]:
        raise click.UsageError("Give either --anchors or --ssd.")
    locales: dict[str, list[str]] = {}
    for text in options["locale_labels"]:
        ((locale, file),) = arguments.pairs(
            (text,), "--locale-labels", "LOCALE=[HEAD=]FILE"
        ).items()
        locales.setdefault(locale, []).append(file)
    options |= {
        "labels": _by_head(options["labels"]),
        "locale_labels": {locale: _by_head(files) for locale, files in locales.items()},
        "calibration": _by_head(options["calibration"]),
        "anchors": arguments.pairs(ssd, "--ssd", "KEY=VALUE") or options["anchors"],
        "roles": arguments.pairs(options["roles"], "--role", "ROLE=TENSOR"),
        "custom_metadata": arguments.pairs(
            options["custom_metadata"], "--custom-metadata", "NAME=FILE"
        ),
    }
    with progress_bar() as progress:
        written = verb.write(model, output, in_place=in_place, progress=progress, **options)
    report(written, named(options["runtimes"]))


write.params += _OPTIONS


def _by_head(texts: list[str]) -> list[Path | dict[str, Path]] | None:
    files = map(arguments.optional_key, texts)
    return [Path(path) if head is None else {head: Path(path)} for head, path in files] or None
