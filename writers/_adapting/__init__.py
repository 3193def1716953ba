"""Adapters: a few operators at a graph's edges, for what no metadata can describe."""
