"""Adapters for an audio classifier."""

from writers._adapting import sequences
from writers._adapting.job import Job
from writers._adapting.vectors import adapt_vectors
from writers._checking.runtimes import MEDIAPIPE
from writers.audio_classifier._shapes import is_waveform


def adapt(job: Job) -> None:
    if not is_waveform(job.graph.inputs[0]) and (job.settings.channels or 1) == 1:
        raise job.refusal(
            "it takes a spectrogram, which no adapter computes. Export it with that step inside."
        )
    tensor = job.graph.inputs[0]
    if not tensor.type_name.startswith("FLOAT") and not tensor.quantization:
        raise job.refusal(
            f"its input {tensor} has no scale that says what a sample of 1.0 becomes. Export it "
            "with a float32 input."
        )
    sequences.fix_length(job, is_needed=True)
    sequences.take_type(job, 0, "FLOAT32")
    if job.serves(MEDIAPIPE) and job.graph.inputs[0].shape.rank > 1:
        sequences.take_row(job, 0)
    adapt_vectors(job)
