import runpy
from pathlib import Path

import pytest

from scripts.make_examples import make

EXAMPLES = Path(__file__).parents[2] / "examples"
ANSWERS = {
    "image_classifier": (EXAMPLES / "data/red.png", "red"),
    "object_detector": (EXAMPLES / "data/corner.png", "blue"),
    "image_segmenter": (EXAMPLES / "data/corner.png", "blue"),
    "audio_classifier": (EXAMPLES / "data/low.wav", "low"),
    "nl_classifier": ("i love this film", "positive"),
    "bert_nl_classifier": ("a boring film", "negative"),
}


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_each_example_writes_a_model_that_works(script, runtime, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(script)
    sample, label = ANSWERS[script.stem]
    assert runtime.answer(script.stem, tmp_path / f"{script.stem}.tflite", sample) == label


def test_the_bundled_files_are_what_their_script_makes(tmp_path):
    make(tmp_path)
    bundled = {path.name: path for path in (EXAMPLES / "data").iterdir()}
    assert {path.name for path in tmp_path.iterdir()} == set(bundled)
    for path in [*tmp_path.glob("*.tflite"), *tmp_path.glob("*.txt")]:
        assert path.read_bytes() == bundled[path.name].read_bytes(), path.name
