"""The main subgraph, which is the one that runtimes run and metadata describes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from writer_utils._flatbuffer.reader import Table
from writer_utils._model.options import read_options
from writer_utils._model.tensors import TensorInfo, read_tensor


@dataclass(frozen=True)
class Operator:
    """One operator. Its inputs and outputs are indices of the graph's tensors."""

    builtin_code: int
    custom_code: str | None
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    table: Table = field(repr=False)

    def custom_options(self) -> dict[str, float]:
        return {name: option.value for name, option in read_options(self.table).items()}


class Graph:
    def __init__(self, root: Table) -> None:
        if not root["subgraphs"]:
            raise root.reader.source.damaged("it has no graph")
        self._root = root
        self._subgraph: Table = root["subgraphs"][0]
        self.input_indices: tuple[int, ...] = self._subgraph["inputs"]
        self.output_indices: tuple[int, ...] = self._subgraph["outputs"]

    @cached_property
    def inputs(self) -> list[TensorInfo]:
        return self._edge("inputs")

    @cached_property
    def outputs(self) -> list[TensorInfo]:
        return self._edge("outputs")

    @cached_property
    def operators(self) -> list[Operator]:
        codes = {
            index: (max(code["builtin_code"], code["deprecated_builtin_code"]), code["custom_code"])
            for index, code in enumerate(self._root["operator_codes"])
        }
        operators = []
        for table in self._subgraph["operators"]:
            if table["opcode_index"] not in codes:
                raise self._root.reader.source.damaged("an operator has no operator code")
            builtin, custom = codes[table["opcode_index"]]
            operators.append(Operator(builtin, custom, table["inputs"], table["outputs"], table))
        return operators

    def tensor(self, index: int, signature_key: str | None = None) -> TensorInfo:
        if not self._subgraph["tensors"]:
            raise self._root.reader.source.damaged("its graph has no tensors")
        return read_tensor(self._subgraph["tensors"][index], signature_key)

    def __str__(self) -> str:
        return f"{listed('input', self.inputs)} and {listed('output', self.outputs)}"

    def _edge(self, side: str) -> list[TensorInfo]:
        signature = next((s for s in self._root["signature_defs"] if not s["subgraph_index"]), None)
        keys = {e["tensor_index"]: e["name"] for e in signature[side]} if signature else {}
        return [self.tensor(index, keys.get(index)) for index in self._subgraph[side]]


def listed(noun: str, tensors: Sequence[TensorInfo]) -> str:
    if len(tensors) == 1:
        return f"the {noun} {tensors[0]}"
    shown = ", ".join(map(str, tensors[:6])) + (", ..." if len(tensors) > 6 else "")
    return f"{len(tensors)} {noun}s {shown}".rstrip()
