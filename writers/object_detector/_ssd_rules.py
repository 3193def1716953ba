"""What MediaPipe needs of an SSD head, which it decodes itself."""

from writer_utils._errors import Error, plural
from writer_utils._flatbuffer.decoder import Json
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import MEDIAPIPE, MEDIAPIPE_0, MEDIAPIPE_1
from writers._checking.subject import Edge, Subject
from writers.object_detector._decoding import CUSTOM_NAME, SCALES, anchors_of, stored_decoding
from writers.object_detector._heads import has_ssd_head
from writers.object_detector._roles import LOCATION, SCORE

RULES = Rules()

_PLACE = f"the {CUSTOM_NAME}"
_GIVE_ANCHORS = "--anchors FILE"


def as_read(subject: Subject) -> dict[str, Edge]:
    return subject.outputs_as((LOCATION, SCORE)) if has_ssd_head(subject.graph) else {}


def _decoding(subject: Subject) -> Json:
    try:
        return stored_decoding(subject.metadata) if has_ssd_head(subject.graph) else {}
    except Error:
        return {}


@RULES(
    error=MEDIAPIPE,
    says=["TensorsDecodingOptions is not found in the object detector metadata"],
    fix="`write --anchors`",
)
def decoding_missing(subject: Subject) -> Faults:
    """An SSD head has anchors and decoding options."""
    decoding = _decoding(subject)
    if has_ssd_head(subject.graph) and not (
        "tensors_decoding_options" in decoding and anchors_of(decoding)
    ):
        fix = subject.write(f"{_GIVE_ANCHORS} --box-scales Y,X,H,W --box-sizes KIND")
        yield Fault(_PLACE, "It lacks anchors or decoding options.", fix)


@RULES(error=MEDIAPIPE)
def decoding_mismatch(subject: Subject) -> Faults:
    """The decoding options match the outputs, with 2 values to a keypoint even without any."""
    if (options := _decoding(subject).get("tensors_decoding_options")) is None:
        return
    location, score = as_read(subject)[LOCATION], as_read(subject)[SCORE]
    needed = {
        "num_boxes": location.dims[1],
        "num_coords": location.dims[2],
        "num_classes": score.dims[2],
        "num_values_per_keypoint": 2,
        "num_keypoints": (location.dims[2] - 4) // 2,
    }
    for key, value in needed.items():
        if options.get(key, 0) != value:
            yield Fault(
                _PLACE, f"Its {key} is {options.get(key, 0)}, and must be {value}.", subject.write()
            )


@RULES(warning=MEDIAPIPE)
def decoding_scales(subject: Subject) -> Faults:
    """No box scale is 0."""
    options = _decoding(subject).get("tensors_decoding_options")
    if options is not None and (zeros := [key for key in SCALES if not options.get(key)]):
        yield Fault(_PLACE, f"Its {zeros[0]} is 0.", subject.write("--box-scales Y,X,H,W"))


@RULES(error=MEDIAPIPE_1, warning=MEDIAPIPE_0)
def anchors_too_few(subject: Subject) -> Faults:
    """There is an anchor for each box."""
    if (count := len(anchors_of(_decoding(subject)))) and count < (
        boxes := subject.outputs[0].dims[1]
    ):
        yield Fault(
            _PLACE,
            f"It has {plural(count, 'anchor')} for {boxes:,} boxes.",
            subject.write(_GIVE_ANCHORS),
        )
