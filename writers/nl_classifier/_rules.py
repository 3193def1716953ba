"""What runtimes need of a text classifier with one input."""

from writers._checking import text_scores
from writers._checking.rules import Rules
from writers._checking.subject import flat_heads

heads = flat_heads

RULES = Rules(text_scores.RULES)
