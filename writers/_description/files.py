"""Gathering the files to pack, each under its base name."""

import os
from collections.abc import Iterable

from writer_utils._errors import Error, warn
from writer_utils._flatbuffer.decoder import Json
from writer_utils._metadata import file_entries, file_names
from writer_utils._source import StrPath
from writers._text.lines import UserFile


def base_name(path: StrPath) -> str:
    name = os.path.basename(os.fsdecode(path))
    if not name or "\0" in name or name.encode("utf-8", "replace").decode() != name:
        raise Error(f"{os.fspath(path)!r} does not end in a UTF-8 file name. Rename the file.")
    return name


def add_file(files: dict[str, UserFile], name: str, file: UserFile) -> None:
    if (earlier := files.setdefault(name, file)).data != file.data:
        raise Error(
            f"{earlier.name} and {file.name} differ, but both would be packed as {name!r}, and "
            "one would be lost. Rename one of them."
        )


def use_base_names(metadata: Json) -> None:
    for entry in file_entries(metadata):
        entry["name"] = base_name(entry.get("name", ""))


def path_list(paths: Iterable[StrPath] | None) -> list[StrPath]:
    if isinstance(paths, str | bytes | os.PathLike):
        raise Error(f"Files are given as a list. Pass [{paths!r}].")
    return list(paths or [])


def warn_of_unnamed(packed: Iterable[str], metadata: Json) -> None:
    for name in sorted(set(packed) - set(file_names(metadata))):
        warn(
            f"{name!r} is packed, but the metadata does not name it, so runtimes will not use "
            "it. Add it to the associated files in the metadata."
        )
