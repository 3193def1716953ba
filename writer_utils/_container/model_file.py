"""An opened model. Everything that reads a model enters here."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from writer_utils._container.archive import Archive
from writer_utils._flatbuffer.decoder import Json
from writer_utils._flatbuffer.reader import Reader, Table
from writer_utils._metadata import decode_metadata
from writer_utils._model.extent import Extent, buffer_span, measure
from writer_utils._model.graph import Graph
from writer_utils._model.identify import require_model
from writer_utils._schemas import MODEL
from writer_utils._source import BytesOrPath, Source, Span, open_source

METADATA_ENTRY = "TFLITE_METADATA"


class ModelFile:
    """A model as runtimes see it. Opening one refuses a foreign, empty or cut-short file."""

    def __init__(self, source: Source, extent: Extent | None = None) -> None:
        require_model(source)
        self.source = source
        self.name = source.name
        self.noun = self.name[0].lower() + self.name[1:]  # For the middle of a sentence.
        self.root = Reader(source).root(MODEL.root)
        self.extent = extent or measure(self.root)
        self.graph = Graph(self.root)
        self.archive = Archive(source, self.extent.end)

    @cached_property
    def metadata_table(self) -> Table | None:
        """The `Buffer` of the first metadata entry, which is the one that runtimes read."""
        for entry in self.root["metadata"]:
            if entry["name"] == METADATA_ENTRY:
                if not self.root["buffers"]:
                    raise self.source.damaged("it lists metadata but has no buffers")
                buffer: Table = self.root["buffers"][entry["buffer"]]
                return buffer
        return None

    @property
    def metadata_span(self) -> Span:
        return buffer_span(self.metadata_table) if self.metadata_table else Span(0, 0)

    @cached_property
    def metadata_buffer(self) -> bytes | None:
        return self.root.reader.read(self.metadata_span) or None

    def metadata(self, *, whole: bool = False) -> Json | None:
        if self.metadata_buffer is None:
            return None
        return decode_metadata(self.metadata_buffer, f"The metadata of {self.noun}", whole=whole)


@contextmanager
def open_model(model: BytesOrPath) -> Iterator[ModelFile]:
    with open_source(model, "The model") as source:
        yield ModelFile(source)


def read_graph(model: BytesOrPath) -> Graph:
    """Returns a graph whose inputs and outputs stay readable once a file is closed."""
    with open_model(model) as opened:
        _ = opened.graph.inputs, opened.graph.outputs
        return opened.graph
