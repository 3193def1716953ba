"""Which output of a detector is which. Converters list them in any order."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from writer_utils._model.graph import Graph, Operator
from writer_utils._model.tensors import TensorInfo
from writers._description.layouts import ID_TYPES

POST_PROCESS = "TFLite_Detection_PostProcess"

# The names that runtimes look for, in the order of the post-process operator's own outputs.
ROLES = LOCATION, CATEGORY, SCORE, COUNT = "location", "category", "score", "number of detections"

Roles: TypeAlias = list[str | None]  # One for each output of the model.

_SPELLINGS = {SCORE: "score|conf|prob", CATEGORY: "class|categor|label"}


def post_process(graph: Graph) -> Operator | None:
    return next(reversed(graph.operators_named(POST_PROCESS)), None)


def output_roles(graph: Graph, known: Mapping[str, int] = {}) -> Roles | None:
    """Returns `None` unless the positions `known`, the graph, or shapes and names tell all four."""
    given = {position: role for role, position in known.items()}
    by_shape = [given.get(position, role) for position, role in enumerate(roles_by_shape(graph))]
    for roles in [] if known else _traced(graph), _named(by_shape, graph.outputs):
        if all(roles.count(role) == 1 for role in ROLES):
            return roles
    return None


def roles_by_shape(graph: Graph) -> Roles:
    """Finds the boxes and the count. Classes and scores have one shape, and stay `None`."""
    boxes = next((t.default_shape.dims[:2] for t in graph.outputs if t.shape.rank == 3), None)
    return [
        LOCATION
        if len(shape) == 3 and shape[2] == 4
        else COUNT
        if len(shape) < 2 or shape.dims == (1, 1) != boxes
        else None
        for shape in (tensor.default_shape for tensor in graph.outputs)
    ]


def _traced(graph: Graph) -> Roles:
    operator = post_process(graph)
    roles = dict(zip(operator.outputs if operator else (), ROLES, strict=False))
    for later in graph.operators if operator else ():
        # Casts, reshapes and the like pass a role on from their first input.
        if later.inputs and later.inputs[0] in roles and len(later.outputs) == 1:
            roles[later.outputs[0]] = roles[later.inputs[0]]
    return [roles.get(index) for index in graph.output_indices]


def _named(roles: Roles, outputs: list[TensorInfo]) -> Roles:
    roles = [
        role or (None if _spelled(t) in roles else _spelled(t))
        for role, t in zip(roles, outputs, strict=True)
    ]
    missing = [role for role in ROLES if role not in roles]
    if len(missing) == roles.count(None) == 1:
        roles[roles.index(None)] = missing[0]
    return roles


def _spelled(tensor: TensorInfo) -> str | None:
    if tensor.type_name in ID_TYPES:
        return CATEGORY
    name = (tensor.signature_key or "") + " " + tensor.name
    return next((role for role, word in _SPELLINGS.items() if re.search(word, name.lower())), None)
