"""What runtimes need of a BERT classifier."""

from writers._checking import text_scores
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import TASK_LIBRARY
from writers._checking.subject import Subject, flat_heads
from writers.metadata_info._usual import SCORES_NAME

heads = flat_heads

RULES = Rules(text_scores.RULES)


@RULES(error=TASK_LIBRARY)
def bert_output_name(subject: Subject) -> Faults:
    """An output is named `probability` in the metadata."""
    names = [edge.described.get("name", "") for edge in subject.outputs]
    if SCORES_NAME not in names:
        fix = subject.write() if len(names) == 1 else subject.edit(f"name one output {SCORES_NAME}")
        yield Fault("the outputs", f"Their names, {names!r:.120}, crash the runtime.", fix)
