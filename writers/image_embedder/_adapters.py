"""Adapters for an image embedder."""

from writers._adapting.images import adapt_image
from writers._adapting.job import Job
from writers._adapting.vectors import adapt_vectors


def adapt(job: Job) -> None:
    adapt_image(job)
    adapt_vectors(job)
