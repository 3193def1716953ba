"""The text embedder, as the verbs see it."""

from writers._description.assembly import describe
from writers._description.bert_roles import takes_bert_inputs
from writers._drafting import tokenizers
from writers._drafting.draft import Draft
from writers._task import Task, Web, as_embedder
from writers.metadata_info import _usual as usual
from writers.text_embedder._shapes import SHAPES
from writers.text_embedder._writer import GENERAL


def _describe(draft: Draft) -> None:
    graph = draft.graph
    metadata = describe(
        graph, GENERAL, tokenizers.text_inputs(draft), usual.embeddings_md(graph.outputs)
    )
    draft.start(metadata, needs_names=takes_bert_inputs(graph))
    tokenizers.describe_tokenizer(draft)


TASK = Task(
    "text_embedder",
    SHAPES,
    tokenizers.REGEX_OPTIONS | tokenizers.BERT_OPTIONS,
    _describe,
    as_embedder,
    web=Web("text", "TextEmbedder", "embed", ()),
)
