"""Makes a classifier of any size: `python -m benchmarks.models PATH TENSORS MEGABYTES CLASSES`.

It adds up one constant after another, and really runs. From 2,000 MB on, the constants lie outside
the FlatBuffer. Its labels go beside it, with the suffix .txt.
"""

import sys
from pathlib import Path

import numpy as np

from tests.tiny import vision
from tests.tiny.net import Net, pack


def make(path: Path, tensors: int, megabytes: int, classes: int) -> None:
    net, width = Net(), megabytes * 1_000_000 // tensors // 4
    mean = net.reduce("MEAN", vision.image_input(net), [1, 2])
    x = net.dense(mean, np.ones((1, 3)))
    weights = np.random.default_rng(0).normal(0, 1e-3, (1, width)).astype(np.float32)
    outside = []
    for _ in range(tensors):
        constant = net.constant(weights if megabytes < 2000 else np.zeros(1))
        net.graph.tensors[constant].shape = [1, width]
        outside += [net.model.buffers[-1]] if megabytes >= 2000 else []
        x = net.op("ADD", [x, constant], [1, width], ("AddOptions", {}))
        net.graph.operators[-1].opcodeIndex = 2  # The first ADD's, as a converter would share it.
        del net.model.operatorCodes[3:]
    first = net.op("SLICE", [x, np.array([0, 0]), np.array([1, 1])], [1, 1])
    net.graph.outputs = [net.softmax(net.dense(first, np.ones((classes, 1))))]
    for buffer in outside:
        buffer.data, buffer.offset, buffer.size = None, 1, weights.nbytes
    start = -len(pack(net.model)) // 64 * -64 if outside else 0
    for number, buffer in enumerate(outside):
        buffer.offset = start + number * weights.nbytes
    with path.open("wb") as file:
        file.write(pack(net.model).ljust(start, b"\0"))
        for _ in outside:
            file.write(weights.tobytes())
    path.with_suffix(".txt").write_text("".join(f"class {n}\n" for n in range(classes)))


if __name__ == "__main__":
    make(Path(sys.argv[1]), *map(int, sys.argv[2:]))
