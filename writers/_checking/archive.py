"""Rules for the zip of packed files."""

import zipfile
import zlib
from collections import Counter

from writer_utils._metadata import file_names
from writers._checking.rules import Fault, Faults, Rules
from writers._checking.runtimes import ANDROID_STUDIO, NATIVE
from writers._checking.subject import Subject

RULES = Rules()

_PLACE = "the packed files"
_END_RECORD_SIZE = 22
_JAVA_LIMIT = (1 << 31) - 1


@RULES(
    error=NATIVE,
    warning=ANDROID_STUDIO,
    says=["Expected uncompressed zip archive"],
    fix="`write` again",
)
def archive_compressed(subject: Subject) -> Faults:
    """Every packed file is stored without compression, even one that is not used."""
    names = [
        i.filename for i in subject.model.archive.listed if i.compress_type != zipfile.ZIP_STORED
    ]
    if names and subject.model.metadata_buffer:
        yield Fault(_PLACE, f"{names[0]!r:.80} is compressed.", subject.write())


@RULES(warning=NATIVE + ANDROID_STUDIO)
def archive_duplicate(subject: Subject) -> Faults:
    """No two packed files have one name."""
    for name, count in Counter(info.filename for info in subject.model.archive.listed).items():
        if count > 1:
            cause = f"{count} files are named {name!r:.80}. C++ reads the last, and Java the first."
            yield Fault(_PLACE, cause, subject.write())


@RULES(warning=NATIVE + ANDROID_STUDIO)
def archive_checksum(subject: Subject) -> Faults:
    """A packed file matches its checksum, which no runtime tests."""
    members = subject.model.archive.members
    for name in sorted(members.keys() & file_names(subject.metadata)):
        if zlib.crc32(subject.file({"name": name}) or b"") != members[name].CRC:
            cause = f"{name!r:.80} does not match its checksum, so it was damaged or altered."
            yield Fault(_PLACE, cause, "Download the model again, or write it with that file.")


@RULES(error=ANDROID_STUDIO)
def archive_java(subject: Subject) -> Faults:
    """For Java, the zip ends the file, counts offsets from the file's start and has no zip64."""
    source, archive = subject.model.source, subject.model.archive
    if not archive.listed:
        return
    record = bytes(source.read(source.size - _END_RECORD_SIZE, _END_RECORD_SIZE))
    if source.size > _JAVA_LIMIT:
        cause = "They end past 2 GiB, where Java's reader cannot reach."
        yield Fault(
            _PLACE, cause, "No metadata can help: quantize the model, or ship them beside it."
        )
    elif not record.startswith(b"PK\x05\x06"):
        yield Fault(_PLACE, "A comment or other bytes follow the zip.", subject.write())
    elif int.from_bytes(record[16:20], "little") < archive.start:
        yield Fault(_PLACE, "The zip counts its offsets from its own start.", subject.write())
    elif any(info.extra.startswith(b"\1\0") for info in archive.listed):
        yield Fault(_PLACE, "The zip has zip64 entries.", subject.write())
