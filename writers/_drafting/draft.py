"""The metadata of one `write`, while its steps fill it in."""

import copy
import os
import re

from writer_utils._container.members import foreign_names, is_exporter_data
from writer_utils._container.model_file import ModelFile
from writer_utils._errors import Error
from writer_utils._flatbuffer.decoder import Json
from writer_utils._metadata import file_names
from writer_utils._model.graph import Graph
from writers._description import parts
from writers._description.layouts import Shapes
from writers._drafting.settings import Settings
from writers._text.lines import UserFile


def earlier_metadata(model: ModelFile) -> Json:
    """Returns what the model's metadata gives as defaults, which is nothing if it is damaged."""
    try:
        model.metadata()
    except Error:
        return {}
    return without_exporter_data(model, model.metadata(whole=True) or {})


def without_exporter_data(model: ModelFile, metadata: Json) -> Json:
    """Returns a copy that lacks the label files that hold no labels."""
    metadata = copy.deepcopy(metadata)
    for entry in parts.entries(metadata, "output"):
        for file in parts.files(entry, *parts.LABELS):
            if is_exporter_data(model, file.get("name", "")):
                entry["associated_files"].remove(file)
    return metadata


class Draft:
    """
    Attributes:
        graph: The graph to describe, which differs from the model's if adapters were added.
        files: What to pack, by name, besides the files that the earlier metadata keeps.
        problems: Mismatches, which are refused together once all steps have run.
    """

    def __init__(
        self, model: ModelFile, graph: Graph, shapes: Shapes, settings: Settings, earlier: Json
    ) -> None:
        self.model = model
        self.graph = graph
        self.shapes = shapes
        self.settings = settings
        self.earlier = earlier
        self.metadata = copy.deepcopy(earlier)
        self.files: dict[str, UserFile] = {}
        self.problems: list[str] = []

    @property
    def inputs(self) -> list[Json]:
        return parts.entries(self.metadata, "input")

    @property
    def outputs(self) -> list[Json]:
        return parts.entries(self.metadata, "output")

    def start(self, usual: Json, *, needs_names: bool = False) -> None:
        """Begins with a task's usual metadata, and keeps what the earlier one says instead.

        `needs_names` is for tasks whose runtimes find tensors by the usual names.
        """
        kept, subgraph = self.metadata, parts.subgraph(usual)
        sides = {}
        for side in "input", "output":
            entries, olds = parts.entries(usual, side), parts.entries(kept, side)
            if len(olds) == len(entries) or side == "input":
                for entry, old in zip(entries, olds, strict=False):
                    self._keep(entry, old, needs_names)
            sides[f"{side}_tensor_metadata"] = entries
        groups = {k: v for k, v in subgraph.items() if needs_names and k.endswith("_groups")}
        merged = subgraph | parts.subgraph(kept) | sides | groups
        self.metadata = usual | kept | {"subgraph_metadata": [merged]}

    def pack(self, file: UserFile, default_name: str, suffix: str | None = None) -> str:
        """Returns the name that a file gets: its own, with `suffix`, unless that is taken."""
        own = re.sub(r"[\\\ud800-\udfff]", "_", os.path.basename(file.path))
        stem, own_suffix = os.path.splitext(own or default_name)
        suffix = own_suffix if suffix is None else suffix
        extras = [name for name, _ in self.settings.files]
        taken = {*file_names(self.metadata), *self.files, *extras, *foreign_names(self.model)}
        names = (f"{stem}{f'_{n}' if n > 1 else ''}{suffix}" for n in range(1, len(taken) + 2))
        name = next(name for name in names if name not in taken)
        self.files[name] = file
        return name

    def _keep(self, entry: Json, old: Json, needs_names: bool) -> None:
        usual = dict(entry)
        if old.keys() - {"name"}:  # An entry with only a name is a placeholder.
            entry.clear()
            entry.update(old)
        if needs_names or not entry.get("name"):
            entry["name"] = usual["name"]
        is_adapted = self.graph is not self.model.graph
        if "content" in usual and (is_adapted or not _serves(old, usual)):
            entry.update(content=usual["content"], stats=usual.get("stats", {}))


def _serves(old: Json, usual: Json) -> bool:
    """Whether earlier content is of the usual kind, with a value for each enum that it sets."""
    kind = usual["content"]["content_properties_type"]
    if (found := parts.content(old, kind)) is None:
        return kind == "FeatureProperties" and old.keys() > {"name"} and "content" not in old
    needed = parts.content(usual, kind) or {}
    return all(found.get(key) == value for key, value in needed.items() if isinstance(value, str))
