"""Rules for outputs that are rows of scores or features."""

from writers._checking import calibration, labels
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import MEDIAPIPE, MEDIAPIPE_1, NATIVE, TASK_LIBRARY
from writers._checking.subject import Subject
from writers._description import parts
from writers._description.layouts import is_row, is_vector

RULES = Rules()

_DEQUANTIZABLE = ("INT8", "INT16", "FLOAT16")


@RULES(
    error=NATIVE,
    says=["Type mismatch for output tensor", "to have type UINT8 or FLOAT32"],
    fix="`write --adapt`",
)
def output_type(subject: Subject) -> Faults:
    """An output is float32 or uint8."""
    for edge in subject.outputs:
        if (kind := edge.tensor.type_name) not in ("FLOAT32", "UINT8"):
            fix = (
                subject.adapt()
                if kind in _DEQUANTIZABLE
                else "No metadata can help. Export it as float32."
            )
            only = TASK_LIBRARY if kind == "BOOL" and subject.heads else None
            yield Fault(edge.place, "Runtimes read only float32 and uint8.", fix, only)


@RULES(warning=NATIVE)
def output_not_quantized(subject: Subject) -> Faults:
    """A uint8 output has a scale."""
    for edge in subject.outputs:
        if edge.tensor.type_name == "UINT8" and not edge.tensor.quantization:
            yield Fault(
                edge.place, "It has no scale, so every value is read as 0.", subject.adapt()
            )


@RULES(
    error=NATIVE,
    says=[
        "all provided outputs must be quantized",
        "Expected either all or none of the output tensors",
    ],
    fix="`write --adapt`",
)
def outputs_mixed(subject: Subject) -> Faults:
    """Either all outputs are uint8, or none."""
    if {edge.tensor.type_name for edge in subject.outputs} >= {"UINT8", "FLOAT32"}:
        yield Fault("the outputs", "Some are uint8 and some float32.", subject.adapt())


@RULES(
    error=TASK_LIBRARY,
    warning=MEDIAPIPE,
    says=["The output array is expected to have a batch size of 1"],
    fix="Export it as `[1,N]`",
)
def output_shape(subject: Subject) -> Faults:
    """An output is `[1,N]` or `[1,1,1,N]`; MediaPipe flattens any other."""
    for edge in (edge for edge in subject.outputs if not is_row(edge.tensor)):
        if is_vector(edge.tensor) and (len(edge.dims) == 1 or edge.dims[0] == 1):
            yield Fault(edge.place, "It is not [1,N].", subject.adapt(), TASK_LIBRARY)
        else:
            yield Fault(
                edge.place, "It is not one row.", "No metadata can help. Export it as [1,N]."
            )


SCORES = Rules(RULES, labels.RULES, calibration.RULES)


@SCORES(warning=MEDIAPIPE_1)
def output_bool(subject: Subject) -> Faults:
    """Scores are not booleans."""
    for edge in subject.outputs:
        if edge.tensor.type_name == "BOOL":
            yield Fault(edge.place, "Every score is read as 0.", subject.adapt())


@SCORES(error=MEDIAPIPE)
def output_unnamed(subject: Subject) -> Faults:
    """An output's entry has a name."""
    for edge in subject.outputs:
        if edge.entry is not None and "name" not in edge.entry:
            yield Fault(
                edge.place, "Its entry has no name, which crashes the runtime.", subject.write()
            )


def threshold_ignored(subject: Subject) -> Faults:
    """The runtime applies the metadata's score threshold."""
    for edge in subject.outputs:
        for unit in parts.units(edge.described, "ScoreThresholdingOptions"):
            cause = f"Its threshold of {unit.get('global_score_threshold', 0)} is ignored."
            yield Fault(edge.place, cause, "Set score_threshold in the runtime's own options.")
