"""The real runtimes. Each lives in its own environment, made by scripts/environment."""

import json
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
ENVIRONMENTS = HERE.parents[1] / ".venvs"
NAMES = ("task-library", "mediapipe-0.10", "mediapipe")


def python_of(name):
    """Returns the command for a runtime's Python, offline: MediaPipe 1.x reports its usage."""
    return ["unshare", "-rn" if os.geteuid() else "-n", str(ENVIRONMENTS / name / "bin" / "python")]


def is_installed(name):
    return (ENVIRONMENTS / name / "bin" / "python").exists()


class Runtime:
    def __init__(self, name):
        self.name = name
        self._process = subprocess.Popen(
            [*python_of(name), HERE / "worker.py", name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def attempt(self, task, model, sample, **options):
        """Returns an `outcome` (ok, reject, late or crash), with a `result` or an `error`."""
        job = {"task": task, "model": str(model), "sample": str(sample), "options": options}
        print(json.dumps(job), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def run(self, task, model, sample, **options):
        reply = self.attempt(task, model, sample, **options)
        assert reply["outcome"] == "ok", reply
        return reply["result"]

    def answer(self, task, model, sample):
        return top_label(task, self.run(task, model, sample))

    def close(self):
        self._process.communicate()


def top_label(task, result):
    """Returns the best label of each head, of the best box, or of the largest foreground area."""
    if task == "object_detector":
        return max(result, key=lambda box: box["score"])["label"]
    if task == "image_segmenter":
        return max((a for a in result if a["index"]), key=lambda area: area["share"])["label"]
    return "+".join(sorted(max(head, key=lambda c: c["score"])["label"] for head in result))
