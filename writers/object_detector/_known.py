"""Which output is which, from the graph with the user's help, or not at all."""

from writer_utils._errors import Error
from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import Graph, listed
from writers._drafting.roles import earlier_roles, given_roles
from writers._drafting.settings import Settings
from writers.object_detector._heads import SsdHead, ssd_head
from writers.object_detector._roles import LOCATION, ROLES, SCORE, Roles, output_roles


def known_roles(graph: Graph, settings: Settings, earlier: Json) -> Roles:
    roles = output_roles(graph, given_roles(graph, settings, "output", ROLES[:3]))
    if roles := roles or output_roles(graph, earlier_roles(graph, earlier, "output", ROLES)):
        return roles
    raise Error(
        f"The model has {listed('output', graph.outputs)}, and nothing tells the classes from "
        "the scores. Say which as in --role score=0, with a name or a position."
    )


def known_ssd_head(graph: Graph, settings: Settings, earlier: Json) -> SsdHead:
    given = given_roles(graph, settings, "output", (LOCATION, SCORE))
    return ssd_head(graph, given or earlier_roles(graph, earlier, "output", (LOCATION, SCORE)))
