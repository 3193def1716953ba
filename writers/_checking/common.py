"""The rules that hold whatever the task."""

from writers._checking import android, archive, graph, metadata
from writers._checking.rules import Rules

RULES = Rules(metadata.RULES, archive.RULES, graph.RULES, android.RULES)
