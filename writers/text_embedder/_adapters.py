"""Adapters for a text embedder."""

from writers._adapting.job import Job
from writers._adapting.sequences import adapt_text
from writers._adapting.vectors import adapt_vectors


def adapt(job: Job) -> None:
    adapt_text(job)
    adapt_vectors(job)
