"""Inputs for the tiny models."""

import wave

import numpy as np
from PIL import Image

from tests.tiny.sound import SAMPLE_RATE

_RGB = {"green": "lime"}  # The CSS "green" is only half bright.


def picture(path, colour, top_right=None):
    image = Image.new("RGB", (64, 64), _RGB.get(colour, colour))
    if top_right:
        image.paste(_RGB.get(top_right, top_right), (32, 0, 64, 32))
    image.save(path)
    return path


def tone(path, pitch, rate=SAMPLE_RATE, channels=1):
    samples = 16000 * np.sin(2 * np.pi * pitch * np.arange(rate // 4) / rate)
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(samples.repeat(channels).astype("<i2").tobytes())
    return path
