"""How a text classifier with one input looks."""

from writers._description.layouts import Shapes, gives_vectors, takes_one_text

SHAPES = Shapes(
    "a text classifier takes token ids, [1,L], or a string, and gives scores, [1,N]",
    lambda graph: takes_one_text(graph) and gives_vectors(graph),
)
