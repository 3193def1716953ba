"""Telling a BERT model's three inputs apart. Their order differs from model to model."""

import re
from collections.abc import Mapping

from writer_utils._errors import Error
from writer_utils._model.graph import Graph, listed
from writer_utils._model.tensors import TensorInfo
from writers._description.layouts import is_token_ids
from writers._description.tensor_names import position_of

ROLES = ("ids", "mask", "segment_ids")  # Also the metadata names that runtimes look for.

# The first match wins, because "token_type_ids" and "segment_ids" also end in "ids".
_SPELLINGS = {
    "segment_ids": re.compile(r"segment|type_?ids?|token_?type"),
    "mask": re.compile(r"mask"),
    "ids": re.compile(r"(?<![a-z])ids(?![a-z])|(input|word|token)_?ids?|tokens"),
}


def takes_bert_inputs(graph: Graph) -> bool:
    return len(graph.inputs) in (2, 3) and all(map(is_token_ids, graph.inputs))


def bert_roles(inputs: list[TensorInfo], named: Mapping[str, str | None]) -> list[str]:
    """Returns the role of each input. `named` holds the names that the user gave, by role."""
    roles = {position_of(name, inputs, "input"): role for role, name in named.items() if name}
    spelled = [_spelled_role(tensor) for tensor in inputs]
    for position, role in enumerate(spelled):
        if role and spelled.count(role) == 1 and role not in roles.values():
            roles.setdefault(position, role)
    open_roles = [role for role in ROLES[: len(inputs)] if role not in roles.values()]
    open_positions = [position for position in range(len(inputs)) if position not in roles]
    if len(open_roles) == len(open_positions) == 1:
        roles[open_positions[0]] = open_roles[0]

    given = [name for name in named.values() if name]
    if len(inputs) not in (2, 3) or len(set(given)) < len(given):
        raise Error(
            "A BERT model has a separate input for token ids, for the mask and for segment ids, "
            f"but this one has {listed('input', inputs)}. Check the task and the names given."
        )
    if len(roles) < len(inputs):
        raise Error(
            f"The model has {listed('input', inputs)}, whose names do not tell which holds the "
            "token ids, the mask and the segment ids. Pass ids_name, mask_name and segment_name."
        )
    return [roles[position] for position in range(len(inputs))]


def _spelled_role(tensor: TensorInfo) -> str | None:
    for name in tensor.signature_key or "", tensor.name:
        for role, spelling in _SPELLINGS.items():
            if spelling.search(name.lower()):
                return role
    return None
