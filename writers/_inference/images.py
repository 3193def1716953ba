"""From an image to a tensor."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np
from PIL import Image, ImageOps

from writers._inference.runner import Array, Runner

Picture: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | Array


def upright_rgb(source: Picture) -> Image.Image:
    """Opens an image as a viewer shows it."""
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8:
            raise ValueError("an array must hold uint8 pixels, as height, width and channels")
        source = Image.fromarray(source)
    if not isinstance(source, Image.Image):
        with Image.open(
            io.BytesIO(source) if isinstance(source, bytes | bytearray) else source
        ) as opened:
            return upright_rgb(opened)
    image = ImageOps.exif_transpose(source)
    if image.mode.startswith("I;16"):  # Converting would clip it instead of scaling it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return (image.convert("RGBA") if image.mode == "P" else image).convert("RGB")


@dataclass(frozen=True)
class ImageInput:
    """A size of -1 keeps the image's own. Without a mean, the model gets raw pixels."""

    KIND: ClassVar[str] = "image"
    SOURCE: ClassVar[str] = "Picture"

    height: int
    width: int
    channels: int = 3
    is_channels_first: bool = False
    mean: tuple[float, ...] = ()
    std: tuple[float, ...] = ()

    def feeds(self, runner: Runner, source: Picture) -> Iterator[list[Array]]:
        image = upright_rgb(source).convert({1: "L", 3: "RGB", 4: "RGBA"}[self.channels])
        width = self.width if self.width > 0 else image.width
        height = self.height if self.height > 0 else image.height
        # Runtimes interpolate between four pixels, where `resize` would average many.
        whole = 0, 0, image.width, image.height
        image = image.transform(
            (width, height), Image.Transform.EXTENT, whole, Image.Resampling.BILINEAR
        )
        pixels = np.asarray(image).reshape(1, height, width, self.channels)
        if self.mean:
            pixels = (pixels - np.array(self.mean)) / np.array(self.std)
        yield [pixels.transpose(0, 3, 1, 2) if self.is_channels_first else pixels]
