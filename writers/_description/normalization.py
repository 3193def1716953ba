"""An image input's mean and std."""

import math
from collections.abc import Sized
from typing import NamedTuple

from writer_utils._errors import plural
from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import Graph
from writer_utils._model.tensors import TensorInfo
from writers._description import parts

UNIT = "NormalizationOptions"
ZERO_STD = (
    "The std is 0, and pixels are divided by it. Give the std that the model was trained with, "
    "or 1 to leave pixels unscaled."
)
_TOLERATED_RATIO = 16
_TOLERATED_STEPS = 4  # Calibration seldom sees the very ends of the range.


class Normalization(NamedTuple):
    """The model gets `(pixel - mean) / std`, for 0-255 pixels. One value serves all channels."""

    mean: tuple[float, ...]
    std: tuple[float, ...]

    @classmethod
    def of(cls, entry: Json) -> "Normalization | None":
        """Returns that of a tensor's metadata, if it has one that can be applied."""
        options = next(iter(parts.units(entry, UNIT)), {})
        return cls._usable(tuple(options.get("mean", ())), tuple(options.get("std", ())))

    @classmethod
    def built_into(cls, graph: Graph) -> "Normalization | None":
        """Returns the one that an adapter moved into the graph."""
        return cls._usable(graph.added_constant("mean"), graph.added_constant("std"))

    @classmethod
    def _usable(cls, mean: tuple[float, ...], std: tuple[float, ...]) -> "Normalization | None":
        return cls(mean, std) if mean and len(mean) == len(std) and all(std) else None

    def is_close(self, other: "Normalization") -> bool:
        ends = (zip(self.apply(p) * 3, other.apply(p) * 3, strict=False) for p in (0, 255))
        return all(math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-4) for end in ends for a, b in end)

    def suits(self, tensor: TensorInfo) -> bool:
        """Whether an integer tensor can hold these values without losing nearly all of them."""
        scale = tensor.quantization.scale[0] if tensor.quantization else 1
        room = abs(scale) * (65535 if tensor.type_name == "INT16" else 255)
        return room / _TOLERATED_RATIO <= self.ends[1] - self.ends[0] <= room * _TOLERATED_RATIO

    def apply(self, pixel: float) -> list[float]:
        return [(pixel - mean) / std for mean, std in zip(self.mean, self.std, strict=True)]

    @property
    def ends(self) -> tuple[float, float]:
        values = self.apply(0) + self.apply(255)
        return min(values), max(values)

    @property
    def span(self) -> str:
        return "{:.4g} to {:.4g}".format(*self.ends)

    @property
    def is_per_channel(self) -> bool:
        return len(set(self.mean)) > 1 or len(set(self.std)) > 1

    @property
    def looks_unscaled(self) -> bool:
        """Whether these are likely values for 0-1 pixels, as PyTorch and Hugging Face give them."""
        return max(self.std) <= 1 and max(self.mean) <= 1 and (min(self.std) < 1 or any(self.mean))

    @property
    def scaled(self) -> "Normalization":
        return Normalization(*(tuple(255 * value for value in values) for values in self))

    def is_done_by(self, tensor: TensorInfo) -> bool:
        """Whether raw pixels in a uint8 tensor stand for these normalized values already."""
        if not (scaling := tensor.quantization) or not scaling.zero_point:
            return True
        scale, zero = scaling.scale[0], scaling.zero_point[0]
        if scale < 0.5 and self.ends == (0, 255):
            return True  # No such tensor holds 0-255, so these values only say "raw pixels".
        errors = (abs(v - scale * (pixel - zero)) for pixel in (0, 255) for v in self.apply(pixel))
        return max(errors) <= _TOLERATED_STEPS * abs(scale)

    def __str__(self) -> str:
        mean, std = (",".join(f"{value:g}" for value in values) for values in self)
        return f"mean {mean} and std {std}"


RAW = Normalization((0.0,), (1.0,))


def length_mismatch(mean: Sized, std: Sized, tensor: TensorInfo, channels: int) -> str | None:
    if {len(mean), len(std)} <= {1, channels}:
        return None
    return (
        f"The mean has {plural(len(mean), 'value')} and the std {len(std)}, but the input "
        f"{tensor} has {plural(channels, 'channel')}. Give one value for all channels, or one "
        "for each."
    )
