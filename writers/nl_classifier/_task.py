"""The text classifier with one input, as the verbs see it."""

from writers._description.assembly import describe
from writers._drafting import heads, tokenizers
from writers._drafting.draft import Draft
from writers._task import Task, Web, as_classifier
from writers.metadata_info import _usual as usual
from writers.nl_classifier._shapes import SHAPES
from writers.nl_classifier._writer import GENERAL


def _describe(draft: Draft) -> None:
    inputs, outputs = tokenizers.text_inputs(draft), usual.heads_md(draft.graph.outputs)
    draft.start(describe(draft.graph, GENERAL, inputs, outputs))
    tokenizers.describe_tokenizer(draft)
    heads.describe_heads(draft)


TASK = Task(
    "nl_classifier",
    SHAPES,
    tokenizers.REGEX_OPTIONS | heads.OPTIONS | {"activation"},
    _describe,
    as_classifier,
    web=Web("text", "TextClassifier", "classify"),
)
