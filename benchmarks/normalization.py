"""How well `suggest-normalization` does on real ImageNet classifiers.

Run `.venvs/dev/bin/python -m benchmarks.normalization CORPUS`. The images' classes are
model-labelled; the cat and the sparrow get the nearest class that ImageNet has.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import writers

# Each model's labels, and the preset that it was trained with.
MODELS = {
    "mobilenet_v1_float": ("imagenet_1001", "signed"),
    "mobilenet_v2_uint8": ("imagenet_1001", "signed"),
    "pytorch_mobilenet_v2_nchw_int8": ("imagenet_1000", "imagenet"),
}
# A class, its image, and the part of that image that shows it.
VIEWS = [
    ("cheeseburger", "burger.jpg", (0, 0, 1, 1)),
    ("Egyptian cat", "cat.jpg", (0, 0, 1, 1)),
    ("junco", "sparrow.jpg", (0, 0, 1, 1)),
    ("Pembroke", "cats_and_dogs.jpg", (0.52, 0.25, 0.76, 1)),
    ("toy poodle", "cats_and_dogs.jpg", (0.32, 0.35, 0.53, 1)),
    ("sorrel", "person.jpg", (0.5, 0.4, 1, 1)),
]


def main(corpus: Path, folder: Path) -> None:
    for label, name, part in VIEWS:
        (folder / label).mkdir()
        with Image.open(corpus / "samples" / name) as image:
            left, top, right, bottom = (e * n for e, n in zip(part, image.size * 2, strict=True))
            image.crop((left, top, right, bottom)).save(folder / label / "a.png")
    for model, (labels, truth) in MODELS.items():
        path = corpus / "models" / f"{model}.tflite"
        print(f"{model}, trained with {truth}")
        for each in writers.suggest_normalization(
            path, folder, labels=corpus / f"text/{labels}.txt"
        ):
            print(f"  {each}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
