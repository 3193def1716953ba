"""An audio model with weights set by hand."""

import numpy as np

from tests.tiny.net import Net

SAMPLE_RATE = 8000
WINDOW = 200
PITCHES = {"low": 440, "high": 2000}
LOUDNESS = ["quiet", "loud"]


def audio_classifier(heads=1, shape=(1, WINDOW)):
    """Compares the energy at two pitches; a second head tells how much there is in all."""
    net = Net()
    phases = 2 * np.pi * np.outer(list(PITCHES.values()), np.arange(WINDOW)) / SAMPLE_RATE
    filters = np.round(np.concatenate([np.cos(phases), np.sin(phases)]), 3) * 2 / WINDOW
    amplitudes = net.dense(net.input(shape, name="waveform"), filters)
    energy = net.op("MUL", [amplitudes, amplitudes], [1, 4], ("MulOptions", {}))
    outputs = [net.softmax(net.dense(energy, [[20, 0, 20, 0], [0, 20, 0, 20]]), name="pitch")]
    if heads == 2:
        outputs.append(net.softmax(net.dense(energy, [[0] * 4, [40] * 4], [2, 0]), name="loudness"))
    return net.build(outputs)
