"""A model as rules look at it."""

import shlex
import zipfile
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from writer_utils._container.model_file import ModelFile
from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.tensors import TensorInfo
from writers._checking.runtimes import NATIVE
from writers._description import parts


class Edge(NamedTuple):
    """An input or output. `entry` is its metadata, and is `None` if it has none."""

    side: str
    position: int
    tensor: TensorInfo
    entry: Json | None

    @property
    def described(self) -> Json:
        return self.entry or {}

    @property
    def dims(self) -> tuple[int, ...]:
        return self.tensor.default_shape.dims

    @property
    def place(self) -> str:
        return f"{self.side} {self.position}, {self.tensor}"


class Head(NamedTuple):
    """Where runtimes look for one set of classes: its labels, of a kind, and its calibration."""

    labelled: Edge
    scored: Edge
    classes: int | None
    kind: str = parts.AXIS_LABELS
    calibrating: tuple[str, ...] = NATIVE  # The runtimes that read its calibration.

    @property
    def label_files(self) -> list[Json]:
        return [file for file in parts.files(self.labelled.described, self.kind) if "name" in file]


def flat_heads(subject: "Subject") -> list[Head]:
    """Takes every output for a row of scores."""
    return [
        Head(
            edge,
            edge,
            None if -1 in edge.tensor.shape.dims[1:] else edge.tensor.default_shape.num_elements,
        )
        for edge in subject.outputs
    ]


def no_heads(subject: "Subject") -> list[Head]:
    return []


class Subject:
    """`path` is what the commands in a fix call the model."""

    def __init__(
        self, model: ModelFile, metadata: Json, path: str, heads: Callable[["Subject"], list[Head]]
    ) -> None:
        self.model = model
        self.graph = model.graph
        self.metadata = metadata
        self.inputs = self._edges("input", model.graph.inputs)
        self.outputs = self._edges("output", model.graph.outputs)
        self._path = shlex.quote(f"./{path}" if path.startswith("-") else path)
        self._find_heads = heads
        self.task_option = ""  # For a model that does not tell its task.
        self._files: dict[str, bytes | None] = {}

    @cached_property
    def heads(self) -> list[Head]:
        return self._find_heads(self)

    def file(self, entry: Json) -> bytes | None:
        """Returns the file that an entry names. Like the runtimes, this ignores its checksum."""
        name, archive = entry.get("name", ""), self.model.archive
        if name not in self._files and name in archive.members:
            is_stored = archive.members[name].compress_type == zipfile.ZIP_STORED
            data = self.model.source.read(*archive.span(name)) if is_stored else archive.read(name)
            self._files[name] = bytes(data)
        return self._files.get(name)

    def outputs_as(self, roles: Sequence[str]) -> dict[str, Edge]:
        """Returns outputs by the roles that runtimes give them: by name, or else by position."""
        named = {edge.described.get("name", ""): edge for edge in self.outputs}
        return named if named.keys() == set(roles) else dict(zip(roles, self.outputs, strict=True))

    def write(self, options: str = "") -> str:
        return (
            f"Run: tflite-metadata write {self._path} --in-place {self.task_option}{options}"
        ).rstrip()

    def adapt(self, options: str = "") -> str:
        return (
            f"Run: tflite-metadata write {self._path} -o adapted.tflite --adapt "
            f"{self.task_option}{options}"
        ).rstrip()

    def edit(self, change: str = "") -> str:
        """`apply` puts text files in the form that runtimes read, so `change` may be empty."""
        extract = f"tflite-metadata extract {self._path} parts"
        apply = f"tflite-metadata apply parts {self._path} --in-place"
        return (
            f"Run `{extract}`, {change}, and run `{apply}`."
            if change
            else f"Run: {extract} && {apply}"
        )

    def _edges(self, side: str, tensors: list[TensorInfo]) -> list[Edge]:
        entries = dict(enumerate(parts.entries(self.metadata, side)))
        return [Edge(side, p, tensor, entries.get(p)) for p, tensor in enumerate(tensors)]
