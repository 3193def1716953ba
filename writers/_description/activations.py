"""The activation that an output has had."""

from writer_utils._model.graph import Graph

_ACTIVATIONS = {"SOFTMAX": "softmax", "LOGISTIC": "sigmoid"}


def last_activation(graph: Graph, position: int) -> str | None:
    operator = graph.last_operator(position)
    return _ACTIVATIONS.get(operator.name) if operator else None
