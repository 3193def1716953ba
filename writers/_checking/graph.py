"""Rules for what the graph itself needs of a runtime."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from writer_utils._errors import plural
from writer_utils._flatbuffer.reader import Table
from writer_utils._model.graph import ACCELERATORS
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import (
    ANDROID_STUDIO,
    MEDIAPIPE,
    MEDIAPIPE_0,
    NATIVE,
    TASK_LIBRARY,
)
from writers._checking.subject import Subject

# What no adapter can change, and so what decides whether a runtime is within reach.
UNREACHABLE = Rules()

_PLACE = "the graph"
_BLOCKWISE = 2  # Of the union QuantizationDetails.


@cache
def _operators() -> dict[str, Any]:
    """Returns what scripts/measure_operators.py found in each runtime."""
    table: dict[str, Any] = json.loads(Path(__file__).with_name("operators.json").read_bytes())
    return table


def _tables(subject: Subject, field: str, having: str) -> Iterator[Table]:
    for subgraph in subject.model.root["subgraphs"]:
        yield from subgraph[field].having(having) if subgraph[field] else ()


@UNREACHABLE(
    error=NATIVE,
    says=["Didn't find op for builtin opcode"],
    fix="A newer runtime or an older converter",
)
def operator_version(subject: Subject) -> Faults:
    """The runtime has each operator, in the version that the model asks for."""
    for name, is_custom, version in dict.fromkeys(subject.graph.operator_codes):
        highest = {runtime: _operators()[runtime]["builtin"].get(name, 0) for runtime in NATIVE}
        if not is_custom and (lacking := tuple(r for r in NATIVE if highest[r] < version)):
            have = ", ".join(f"{runtime} has {highest[runtime] or 'none'}" for runtime in lacking)
            fix = "No metadata can help. Use a newer runtime, or export with an older converter."
            yield Fault(_PLACE, f"It uses {name} in version {version}; {have}.", fix, lacking)


@UNREACHABLE(
    error=NATIVE,
    says=["Encountered unresolved custom op", "Failed to allocate tensors"],
    fix="Export with builtins alone",
)
def custom_operator(subject: Subject) -> Faults:
    """The runtime has each custom operator that the model uses."""
    graph = subject.graph
    if not any(code.is_custom for code in graph.operator_codes):
        return
    codes = (
        graph.code_of(op) for each in subject.model.root["subgraphs"] for op in each["operators"]
    )
    for name in dict.fromkeys(code.name for code in codes if code.is_custom):
        cause, fix = f"It uses the custom operator {name!r:.80}.", "Export it with builtins alone"
        if name in ACCELERATORS:
            cause = f"It is compiled for {ACCELERATORS[name]}, and runs only with that delegate."
            fix = "For a CPU or a GPU, use the model from before it was compiled"
        lacking = tuple(
            runtime for runtime in NATIVE if name not in _operators()[runtime]["custom"]
        )
        yield Fault(_PLACE, cause, f"No metadata can help. {fix}.", lacking)


@UNREACHABLE(error=TASK_LIBRARY + MEDIAPIPE_0)
def blockwise_quantization(subject: Subject) -> Faults:
    """Weights are not quantized in blocks."""
    for tensor in _tables(subject, "tensors", "quantization"):
        if tensor["quantization"]["details_type"] == _BLOCKWISE:
            cause = f"The weights {tensor['name']!r:.80} are quantized in blocks."
            yield Fault(_PLACE, cause, "No metadata can help. Quantize by channel or by tensor.")
            return


@UNREACHABLE(error=NATIVE, says=["quantized_dimension must be in range"], fix="Convert it again")
def quantization_axis(subject: Subject) -> Faults:
    """A tensor with several scales has one for each index along its quantized axis."""
    for tensor in _tables(subject, "tensors", "quantization"):
        scaling = tensor["quantization"]
        if "scale" in scaling and (count := scaling.span("scale", 4).size // 4) > 1:
            axis, shape = scaling["quantized_dimension"], tensor["shape"]
            if shape and shape[axis : axis + 1] != (count,):
                cause = (
                    f"{tensor['name']!r:.80} is {list(shape)}, with {count} scales along "
                    f"axis {axis}."
                )
                yield Fault(
                    _PLACE, cause, "No metadata can help. Convert it with a current converter."
                )
                return


RULES = Rules(UNREACHABLE)


@RULES(error=TASK_LIBRARY + MEDIAPIPE_0, says=["lacks data"], fix="`write --adapt`")
def weights_outside(subject: Subject) -> Faults:
    """Weights lie inside the FlatBuffer."""
    extent = subject.model.extent
    if outside := [
        span for span in extent.weights if span.size and span != subject.model.metadata_span
    ]:
        size = sum(span.size for span in outside)
        fix = (
            subject.adapt()
            if extent.fits_in_flatbuffer
            else "Quantize it to under 2 GiB, and use --adapt."
        )
        yield Fault(_PLACE, f"{plural(size, 'byte')} of weights lie outside the FlatBuffer.", fix)


@RULES(
    error=MEDIAPIPE + ANDROID_STUDIO,
    says=["are assumed to have a single subgraph"],
    fix="`write --adapt`",
)
def several_subgraphs(subject: Subject) -> Faults:
    """The model has one subgraph."""
    if (count := len(subject.model.root["subgraphs"])) > 1:
        fix = subject.adapt()
        if subject.graph.calls_subgraphs:
            fix = "No metadata can help. Export it without control flow or composite operators."
        yield Fault(_PLACE, f"The model has {count} subgraphs.", fix)


@RULES(warning=TASK_LIBRARY)
def hybrid_per_channel(subject: Subject) -> Faults:
    """A dense layer with float inputs has one scale for all its int8 weights."""
    graph = subject.graph
    for operator in graph.operators_named("FULLY_CONNECTED"):
        if len(operator.inputs) > 1 and graph.tensor(operator.inputs[0]).type_name == "FLOAT32":
            weights = graph.tensor(operator.inputs[1])
            if weights.quantization and len(weights.quantization.scale) > 1:
                cause = (
                    f"The weights {weights.name!r:.80} have a scale for each channel, which is "
                    "read as 0, so the output is constant."
                )
                yield Fault(_PLACE, cause, "No metadata can help. Quantize dense layers by tensor.")
                return
