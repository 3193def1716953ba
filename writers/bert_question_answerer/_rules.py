"""What the Task Library needs of a question answerer."""

from writers._checking import common, tokenizers
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import TASK_LIBRARY
from writers._checking.subject import Subject, no_heads
from writers.bert_question_answerer._shapes import LENGTH, ROLES

heads = no_heads

RULES = Rules(common.RULES, tokenizers.RULES)
RULES.weigh("bert-input-names", error=TASK_LIBRARY)


@RULES(error=TASK_LIBRARY, says=["Bad StatusOr access"], fix="Export it for 384 tokens")
def answerer_length(subject: Subject) -> Faults:
    """The inputs hold 384 tokens."""
    edge = subject.inputs[0]
    if edge.dims[-1:] != (LENGTH,):
        is_dynamic = edge.tensor.shape.dims[-1:] == (-1,)
        fix = (
            subject.adapt(f"--size {LENGTH}")
            if is_dynamic
            else "No metadata can help. Export it so."
        )
        yield Fault(edge.place, f"The runtime gives it exactly {LENGTH} tokens.", fix)


@RULES(error=TASK_LIBRARY)
def answerer_output_names(subject: Subject) -> Faults:
    """The outputs are named `start_logits` and `end_logits` in the metadata."""
    names = [edge.described.get("name", "") for edge in subject.outputs]
    if subject.outputs[0].entry is not None and not set(names) >= set(ROLES):
        yield Fault(
            "the outputs", f"Their names, {names!r:.120}, crash the runtime.", subject.write()
        )
