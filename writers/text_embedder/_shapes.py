"""How a text embedder looks."""

from writers._description.layouts import Shapes, gives_vectors, takes_text

SHAPES = Shapes(
    "a text embedder takes strings, token ids or BERT's three inputs, and gives a vector, [1,N]",
    lambda graph: takes_text(graph) and gives_vectors(graph),
)
