"""What runtimes need of an image classifier."""

from writers._checking import common, images, vectors
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import TASK_LIBRARY
from writers._checking.subject import Subject, flat_heads

heads = flat_heads

RULES = Rules(common.RULES, images.RULES, vectors.SCORES)


@RULES(note=TASK_LIBRARY)
def scores_are_logits(subject: Subject) -> Faults:
    """Scores are not negative."""
    for edge in subject.outputs:
        if subject.graph.ends_in(edge.position, "FULLY_CONNECTED", "CONV_2D", "LOG_SOFTMAX"):
            cause = "It holds logits, and classes with a negative one are left out of results."
            yield Fault(edge.place, cause, subject.adapt("--activation softmax"))
