"""The BERT classifier, as the verbs see it."""

from writers._description.assembly import describe
from writers._drafting import heads, tokenizers
from writers._drafting.draft import Draft
from writers._task import Task, Web, as_classifier
from writers.bert_nl_classifier._shapes import SHAPES
from writers.bert_nl_classifier._writer import GENERAL
from writers.metadata_info import _usual as usual


def _describe(draft: Draft) -> None:
    inputs, outputs = tokenizers.text_inputs(draft), usual.heads_md(draft.graph.outputs)
    draft.start(describe(draft.graph, GENERAL, inputs, outputs), needs_names=True)
    tokenizers.describe_tokenizer(draft)
    heads.describe_heads(draft)


TASK = Task(
    "bert_nl_classifier",
    SHAPES,
    tokenizers.BERT_OPTIONS | heads.OPTIONS | {"activation"},
    _describe,
    as_classifier,
    web=Web("text", "TextClassifier", "classify"),
)
