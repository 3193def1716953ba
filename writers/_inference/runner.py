"""The interpreter, and the two halves of every pipeline."""

import io
import os
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from writers._inference.results import Prediction

Array: TypeAlias = NDArray[Any]


class Runner:
    """A model in LiteRT, with the files that are packed in it."""

    def __init__(self, model: str | os.PathLike[str] | bytes) -> None:
        self._model = model
        self._files: dict[str, bytes] = {}
        if isinstance(model, bytes):
            self._interpreter = Interpreter(model_content=model)
        else:
            self._interpreter = Interpreter(model_path=os.fspath(model))

    def file(self, name: str) -> bytes:
        if name not in self._files:
            source = io.BytesIO(self._model) if isinstance(self._model, bytes) else self._model
            with zipfile.ZipFile(source) as archive:
                self._files[name] = archive.read(name)
        return self._files[name]

    def lines(self, name: str | None) -> list[str]:
        data = self.file(name).removeprefix(b"\xef\xbb\xbf") if name else b""
        return [line.decode(errors="replace") for line in data.splitlines()]

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        """Quantizes inputs that are floats where the model wants it, and dequantizes outputs."""
        interpreter = self._interpreter
        details = interpreter.get_input_details()
        for detail, values in zip(details, inputs, strict=True):
            if len(detail["shape"]) == values.ndim and tuple(detail["shape"]) != values.shape:
                interpreter.resize_tensor_input(detail["index"], values.shape)
        interpreter.allocate_tensors()
        for detail, values in zip(interpreter.get_input_details(), inputs, strict=True):
            scale, zero_point = detail["quantization"]
            if values.dtype.kind == "f" and np.issubdtype(detail["dtype"], np.integer):
                limits = np.iinfo(detail["dtype"])
                values = np.clip(
                    np.round(values / (scale or 1)) + zero_point, limits.min, limits.max
                )
            interpreter.set_tensor(
                detail["index"], values.astype(detail["dtype"]).reshape(detail["shape"])
            )
        interpreter.invoke()
        outputs = []
        for detail in interpreter.get_output_details():
            scale, zero_point = detail["quantization"]
            values = interpreter.get_tensor(detail["index"])
            is_quantized = scale and values.dtype.kind in "iu"
            outputs.append(
                (values.astype(np.float32) - zero_point) * scale if is_quantized else values
            )
        return outputs


class Input(Protocol):
    KIND: ClassVar[str]  # "image", "sound", "text", or "passage" for a question and a text.
    SOURCE: ClassVar[str]  # The annotation of what it takes.

    def feeds(self, runner: Runner, source: Any) -> Iterator[list[Array]]:
        """Yields the model's inputs: once, or for a sound once for each window."""


class Pipeline(Protocol):
    @property
    def input(self) -> Input: ...

    def predict(self, runner: Runner, source: Any, top: int | None) -> Prediction: ...
