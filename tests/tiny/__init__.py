"""Tiny models that really work, and inputs for them."""
