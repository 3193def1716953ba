"""What runtimes need of a text embedder."""

from writers._checking import common, tokenizers, vectors
from writers._checking.rules import Rules
from writers._checking.runtimes import ANDROID_STUDIO, MEDIAPIPE
from writers._checking.subject import no_heads

heads = no_heads

RULES = Rules(common.RULES, tokenizers.RULES, vectors.RULES)
RULES.weigh("output-entries", error=MEDIAPIPE + ANDROID_STUDIO)
