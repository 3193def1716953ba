"""What runtimes need of any model."""

from writers._checking import common
from writers._checking.subject import no_heads

heads = no_heads

RULES = common.RULES
