"""Writing and reading metadata that is built by hand. Files are packed exactly as given."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from writer_utils._container.model_file import METADATA_ENTRY, ModelFile, open_model
from writer_utils._container.output import Output
from writer_utils._container.splice import require_entry_per_tensor, splice
from writer_utils._errors import Error
from writer_utils._files import load_file, replacing
from writer_utils._flatbuffer.decoder import Json
from writer_utils._metadata import (
    decode_metadata,
    encode_metadata,
    file_names,
    metadata_from_json,
    metadata_to_json,
)
from writer_utils._schemas import METADATA, MODEL
from writer_utils._source import Buffer, BytesOrPath, StrPath
from writers._description.files import (
    add_file,
    base_name,
    path_list,
    use_base_names,
    warn_of_unnamed,
)
from writers._text.lines import UserFile

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = [
    "MetadataDisplayer",
    "MetadataPopulator",
    "convert_from_json",
    "convert_to_json",
    "get_metadata_buffer",
    "get_path_to_datafile",
]


class MetadataPopulator:
    """Collects metadata and files, and then writes them into a model with `populate`."""

    METADATA_FIELD_NAME = METADATA_ENTRY
    TFLITE_FILE_IDENTIFIER = MODEL.identifier
    METADATA_FILE_IDENTIFIER = METADATA.identifier

    def __init__(self, model_file: BytesOrPath) -> None:
        with open_model(model_file):
            self._model = model_file
        self._metadata: Json | None = None
        self._files: dict[str, UserFile] = {}

    @classmethod
    def with_model_file(cls, model_file: StrPath) -> "Self":
        """`populate` will replace this file, whole or not at all."""
        return cls(model_file)

    @classmethod
    def with_model_buffer(cls, model_buf: Buffer) -> "Self":
        """`populate` will work on a copy, which `get_model_buffer` returns."""
        return cls(bytes(memoryview(model_buf)))

    def get_model_buffer(self) -> bytes:
        model = self._model
        return load_file(model) if isinstance(model, str | os.PathLike) else bytes(model)

    def get_packed_associated_file_list(self) -> list[str]:
        """Returns the names of the files that the model holds now."""
        with open_model(self._model) as model:
            return list(model.archive.members)

    def get_recorded_associated_file_list(self) -> list[str]:
        """Returns the names of the files that the loaded metadata refers to."""
        return file_names(self._metadata or {})

    def load_associated_file_buffers(self, associated_files: Mapping[str, Buffer | str]) -> None:
        """Takes the content of files by their names or paths."""
        for path, content in associated_files.items():
            data = content.encode() if isinstance(content, str) else bytes(content)
            self._add(base_name(path), UserFile(repr(os.fspath(path)), data))

    def load_associated_files(self, associated_files: Iterable[StrPath]) -> None:
        for path in path_list(associated_files):
            self._add(base_name(path), UserFile.load(path))

    def load_metadata_buffer(self, metadata_buf: Buffer) -> None:
        """Takes a finished `ModelMetadata` FlatBuffer, with an entry for each tensor."""
        self._load(decode_metadata(metadata_buf or b"", whole=True))

    def load_metadata_file(self, metadata_file: StrPath) -> None:
        file = UserFile.load(metadata_file)
        self._load(decode_metadata(file.data, file.name, whole=True))

    def load_metadata_and_associated_files(self, src_model_buf: BytesOrPath) -> None:
        """Takes the metadata and every packed file of another model."""
        with open_model(src_model_buf) as source:
            if (metadata := source.metadata(whole=True)) is not None:
                self._load(metadata)
            members = source.archive.members
            self.load_associated_file_buffers(
                {name: source.archive.read(name) for name in members if not name.endswith("/")}
            )

    def populate(self) -> None:
        """Replaces the model's metadata and its files. With no metadata loaded, only adds files."""
        if isinstance(self._model, str | os.PathLike):
            with replacing(self._model) as file, open_model(self._model) as model:
                self._output(model).write_to(file)
        else:
            with open_model(self._model) as model:
                self._model = self._output(model).to_bytes()

    def _add(self, name: str, file: UserFile) -> None:
        if name in self._files and self._files[name].name == file.name:
            del self._files[name]  # The same path again is an update, not a second file.
        add_file(self._files, name, file)

    def _load(self, metadata: Json) -> None:
        with open_model(self._model) as model:
            require_entry_per_tensor(model, metadata)
        use_base_names(metadata)
        self._metadata = metadata

    def _output(self, model: ModelFile) -> Output:
        metadata = self._metadata or model.metadata(whole=True)
        output = splice(model, metadata, {name: file.data for name, file in self._files.items()})
        warn_of_unnamed(self._files, metadata or {})
        return output


class MetadataDisplayer:
    """Reads the metadata and files of a populated model."""

    def __init__(
        self, model_buffer: BytesOrPath, metadata_buffer: Buffer, associated_file_list: list[str]
    ) -> None:
        self._model = model_buffer
        self._metadata_buffer = bytes(metadata_buffer)
        self._names = list(associated_file_list)

    @classmethod
    def with_model_file(cls, model_file: StrPath) -> "Self":
        """Keeps a copy of the file, which may then change or go away."""
        with open_model(model_file) as model:
            return cls._of(model, load_file(model_file))

    @classmethod
    def with_model_buffer(cls, model_buffer: Buffer) -> "Self":
        with open_model(model_buffer) as model:
            return cls._of(model, model_buffer)

    @classmethod
    def _of(cls, model: ModelFile, content: Buffer) -> "Self":
        if model.metadata_buffer is None:
            raise Error(f"{model.name} does not have metadata. Populate it first.")
        model.metadata()  # Refuses damaged metadata here, where the file's name is known.
        return cls(content, model.metadata_buffer, list(model.archive.members))

    def get_associated_file_buffer(self, filename: str) -> bytes:
        if filename not in self._names:
            raise Error(f"The model packs no file {filename!r}. Its files are {self._names}.")
        with open_model(self._model) as model:
            return model.archive.read(filename)

    def get_metadata_buffer(self) -> bytes:
        return self._metadata_buffer

    def get_metadata_json(self) -> str:
        return convert_to_json(self._metadata_buffer)

    def get_packed_associated_file_list(self) -> list[str]:
        return list(self._names)


def convert_to_json(metadata_buffer: Buffer) -> str:
    """Returns a metadata FlatBuffer as JSON, in the form of `flatc --strict-json`."""
    return metadata_to_json(decode_metadata(metadata_buffer))


def convert_from_json(metadata_json: str | bytes) -> bytes:
    """Returns the metadata FlatBuffer for JSON in the form that `convert_to_json` gives."""
    return encode_metadata(metadata_from_json(metadata_json))


def get_metadata_buffer(model_buf: BytesOrPath) -> bytes | None:
    """Returns a model's metadata FlatBuffer, or `None` if it has none."""
    with open_model(model_buf) as model:
        return model.metadata_buffer


def get_path_to_datafile(path: str) -> str:
    """Returns `path` taken from the folder of the calling source file."""
    return os.path.join(os.path.dirname(sys._getframe(1).f_code.co_filename), path)
