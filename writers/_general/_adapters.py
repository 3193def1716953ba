"""Adapters for any model."""

from writers._adapting.job import Job


def adapt(job: Job) -> None:
    """Nothing tells what its edges should be, so only the file as a whole is adapted."""
