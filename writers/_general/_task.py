"""Any model, as the verbs see it."""

from writers._checking.runtimes import ANDROID_STUDIO
from writers._description.assembly import assemble
from writers._description.layouts import ANY_SHAPES
from writers._drafting import heads, images
from writers._drafting.draft import Draft
from writers._task import Likelihood, Task


def _describe(draft: Draft) -> None:
    draft.start(assemble(draft.graph, {}, [], []))
    if draft.settings.mean or draft.settings.std:
        images.describe_image(draft)
    heads.describe_heads(draft)


TASK = Task(
    "general",
    ANY_SHAPES,
    heads.OPTIONS | images.OPTIONS,
    _describe,
    lambda graph, metadata: Likelihood.FALLBACK,
    runtimes=ANDROID_STUDIO,
)
