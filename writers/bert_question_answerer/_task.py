"""The question answerer, as the verbs see it."""

from writers._checking.runtimes import ANDROID_STUDIO, TASK_LIBRARY
from writers._description import bert_roles
from writers._description.assembly import describe
from writers._drafting import tokenizers
from writers._drafting.draft import Draft
from writers._drafting.roles import earlier_roles, given_roles
from writers._task import Task
from writers.bert_question_answerer._shapes import ROLES, SHAPES, output_roles
from writers.bert_question_answerer._writer import GENERAL, logits_md


def _describe(draft: Draft) -> None:
    known = given_roles(
        draft.graph, draft.settings, "output", ROLES, *bert_roles.ROLES
    ) or earlier_roles(draft.graph, draft.earlier, "output", ROLES)
    roles = output_roles(draft.graph, known, "Say so as in --role start_logits=0")
    inputs = tokenizers.text_inputs(draft, *ROLES)
    draft.start(describe(draft.graph, GENERAL, inputs, logits_md(roles)), needs_names=True)
    tokenizers.describe_tokenizer(draft)


TASK = Task(
    "bert_question_answerer",
    SHAPES,
    tokenizers.BERT_OPTIONS,
    _describe,
    runtimes=TASK_LIBRARY + ANDROID_STUDIO,
)
