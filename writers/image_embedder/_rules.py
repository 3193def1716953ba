"""What runtimes need of an image embedder."""

from writers._checking import common, images, vectors
from writers._checking.rules import Rules
from writers._checking.runtimes import ANDROID_STUDIO, MEDIAPIPE, MEDIAPIPE_0
from writers._checking.subject import no_heads

heads = no_heads

RULES = Rules(common.RULES, images.RULES, vectors.RULES)
RULES.weigh("several-subgraphs", error=MEDIAPIPE_0 + ANDROID_STUDIO)
RULES.weigh("output-entries", error=MEDIAPIPE + ANDROID_STUDIO)
