"""One `write --adapt`, while its adapters are added."""

from collections.abc import Sequence
from dataclasses import replace

from writer_utils._container.model_file import ModelFile
from writer_utils._container.splice import original_of
from writer_utils._editing.operations import Operations
from writer_utils._errors import Error
from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import Graph
from writers._checking.runtimes import ML_KIT, TASK_LIBRARY
from writers._description import parts
from writers._drafting import values
from writers._drafting.heads import given_labels
from writers._drafting.settings import Settings
from writers._drafting.values import HeadFile
from writers._text.lines import UserFile, packed_lines


class Job:
    """
    Attributes:
        graph: The graph as it was. `edit` has its edges as they are now.
        earlier: The model's metadata, which the description of the result starts from.
        added: What each adapter does, in words.
    """

    def __init__(
        self,
        model: ModelFile,
        graph: Graph,
        settings: Settings,
        earlier: Json,
        runtimes: Sequence[str],
    ) -> None:
        self.model = model
        self.graph = graph
        self.settings = settings
        self.earlier = earlier
        self.edit = Operations(original_of(model), graph)
        self.added: list[str] = []
        self._runtimes = {*runtimes, *(TASK_LIBRARY if ML_KIT[0] in runtimes else ())}

    def serves(self, runtimes: Sequence[str]) -> bool:
        return not self._runtimes.isdisjoint(runtimes)

    def refusal(self, cause: str) -> Error:
        return Error(f"{self.model.name} cannot be adapted: {cause}")

    def labels(self, classes: int | None) -> list[str] | None:
        """Returns the labels of a model with one set of classes, if there are any."""
        files = self.settings.labels or self.settings.locale_labels
        return (
            given_labels(self.settings, files[0].file, classes, parts.AXIS_LABELS)
            if files
            else None
        )

    def forget_outputs(self) -> None:
        """Turns what the metadata says of the outputs into settings, for outputs that are new."""
        entries, members = parts.entries(self.earlier, "output"), self.model.archive.members
        files = [
            f for e in entries for f in e.get("associated_files", []) if f.get("name") in members
        ]
        labels = [self._labels(file) for file in files if file.get("type") in parts.LABELS]
        given = {file.locale for file in self.settings.locale_labels}
        locales = [file for file in labels[1:] if file.locale and file.locale not in given]
        calibrations = [
            self._packed(file) for file in files if file.get("type") == parts.CALIBRATION
        ]
        options: Json = {}
        for unit in (unit for entry in entries for unit in entry.get("process_units", [])):
            options |= unit.get("options", {})

        def headless(files: Sequence[HeadFile]) -> tuple[HeadFile, ...]:
            return tuple(file._replace(head=None) for file in files)

        found: Json = {
            "score_transform": str(options.get("score_transformation", "")) or None,
            "default_score": options.get("default_score"),
            "score_threshold": options.get("global_score_threshold"),
        }
        self.settings = replace(
            self.settings,
            labels=headless(self.settings.labels or [f._replace(locale=None) for f in labels[:1]]),
            locale_labels=headless([*self.settings.locale_labels, *locales]),
            calibration=headless(
                self.settings.calibration or [HeadFile(None, f) for f in calibrations[:1]]
            ),
            roles=(),
            **{key: value for key, value in found.items() if getattr(self.settings, key) is None},
        )
        for field in "output_tensor_metadata", "output_tensor_groups":
            parts.subgraph(self.earlier).pop(field, None)

    def _packed(self, file: Json) -> UserFile:
        name = file["name"]
        return UserFile(f"{name!r} in {self.model.noun}", self.model.archive.read(name), name)

    def _labels(self, file: Json) -> HeadFile:
        packed = self._packed(file)
        names = values.document(packed_lines(packed.data))  # As a list, they are not parsed again.
        return HeadFile(None, packed._replace(data=names.data), file.get("locale"))
