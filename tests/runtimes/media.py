"""Samples and results in a form that every driver shares."""

import wave

import numpy as np
from PIL import Image


def pixels(path):
    return np.array(Image.open(path).convert("RGB"))


def sound(path):
    with wave.open(path) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / np.float32(32768)
        return samples.reshape(-1, file.getnchannels()), file.getframerate()


def category(found):
    return {"label": found.category_name, "display": found.display_name, "score": found.score}


def heads(result):
    return [list(map(category, head.categories)) for head in result.classifications]


def boxes(result, image):
    height, width, _ = image.shape
    found = []
    for detection in result.detections:
        box = detection.bounding_box
        left, top = box.origin_x / width, box.origin_y / height
        edges = [left, top, left + box.width / width, top + box.height / height]
        found.append({**category(detection.categories[0]), "box": edges})
    return found


def areas(mask, labels):
    indices, counts = np.unique(mask, return_counts=True)
    return [
        {"index": int(i), "label": labels[i] if i < len(labels) else None, "share": n / mask.size}
        for i, n in zip(indices, counts, strict=True)
    ]
