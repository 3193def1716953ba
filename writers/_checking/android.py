"""Rules of Android Studio's model binding, from its published source and documentation."""

import re
from collections import Counter

from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import ANDROID_STUDIO
from writers._checking.subject import Subject

RULES = Rules()


@RULES(error=ANDROID_STUDIO)
def binding_type(subject: Subject) -> Faults:
    """Each input and output is float32, uint8, int32 or int64."""
    for edge in subject.inputs + subject.outputs:
        if edge.tensor.type_name not in ("FLOAT32", "UINT8", "INT32", "INT64"):
            fix = (
                subject.adapt("--for android-studio")
                if edge.tensor.quantization
                else "No metadata can help."
            )
            yield Fault(edge.place, "The binding has no class for this type.", fix)


@RULES(error=ANDROID_STUDIO)
def binding_names(subject: Subject) -> Faults:
    """If there is metadata, each tensor has a name that makes an identifier of its own."""
    for edges in (subject.inputs, subject.outputs) if subject.metadata else ():
        names = [re.sub(r"[\W_]", "", edge.described.get("name", "")).lower() for edge in edges]
        counts = Counter(names)
        for edge, name in zip(edges, names, strict=True):
            if not name:
                yield Fault(edge.place, "It has no name in the metadata.", subject.write())
            elif counts[name] > 1:
                cause = f"Its name, {edge.described['name']!r:.80}, is too like another's."
                yield Fault(edge.place, cause, subject.edit("rename it in the JSON"))
