"""What runtimes need of a text classifier with one input."""

from writers._checking import text_scores
from writers._checking.rules import Rules

RULES = Rules(text_scores.RULES)
