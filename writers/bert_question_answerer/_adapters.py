"""Adapters for a question answerer."""

from writers._adapting import sequences
from writers._adapting.job import Job
from writers._adapting.vectors import give_floats


def adapt(job: Job) -> None:
    sequences.adapt_text(job, needs_length=True)
    length = job.edit.inputs[0].tensor.shape[-1]
    for position, tensor in enumerate(job.graph.outputs):
        if job.edit.has_resized:
            job.edit.resize(job.edit.outputs, position, sequences.sized(tensor.shape.dims, length))
        give_floats(job, position)
