"""Reading models with LiteRT's schema and the standard library, as a judge of our own reader."""

import io
import json
import zipfile

import numpy as np
from ai_edge_litert import schema_py_generated as litert
from flatbuffers import flexbuffers

from tests.tiny.net import pack, unpack
from writers.metadata import MetadataDisplayer, convert_from_json


def packed(data):
    """Returns the packed files by name."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def described(data):
    """Returns the metadata. This one does use our reader, which the differential tests judge."""
    return json.loads(MetadataDisplayer.with_model_buffer(data).get_metadata_json())


def tensor_entries(data, side):
    return described(data)["subgraph_metadata"][0][f"{side}_tensor_metadata"]


def zipped(data, members, compression=zipfile.ZIP_STORED):
    stream = io.BytesIO(data)
    with zipfile.ZipFile(stream, "a", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def essence(data):
    """Returns all of a model but its metadata, with each position replaced by what lies there."""
    model = unpack(data)
    for buffer in model.buffers:
        if buffer.offset > 1:
            buffer.offset = (buffer.offset % 16, data[buffer.offset :][: buffer.size])
    for operator in (op for graph in model.subgraphs for op in graph.operators or []):
        if (start := operator.largeCustomOptionsOffset) > 1:
            operator.largeCustomOptionsOffset = data[start:][: operator.largeCustomOptionsSize]
        if model.operatorCodes[operator.opcodeIndex].customCode == b"DISPATCH_OP":
            options = operator.customOptions = flexbuffers.Loads(bytes(operator.customOptions))
            start = options["bytecode_offset"]
            options["bytecode_offset"] = data[start:][: options["bytecode_size"]]
    ours = [entry for entry in model.metadata or [] if entry.name == b"TFLITE_METADATA"]
    model.metadata = [entry for entry in model.metadata or [] if entry not in ours]
    indices = {entry.buffer for entry in ours}
    model.buffers = {i: buffer for i, buffer in enumerate(model.buffers) if i not in indices}
    return _plain(model)


def _plain(value):
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, list):
        return list(map(_plain, value))
    fields = value if isinstance(value, dict) else getattr(value, "__dict__", None)
    return value if fields is None else {name: _plain(item) for name, item in fields.items()}


def populated(data, metadata, files, compression=zipfile.ZIP_STORED):
    """Writes any metadata, however wrong, as other tools do: by repacking."""
    model = unpack(data)
    model.metadata = [litert.MetadataT()]
    model.metadata[0].name, model.metadata[0].buffer = "TFLITE_METADATA", len(model.buffers)
    model.buffers.append(litert.BufferT())
    model.buffers[-1].data = np.frombuffer(
        convert_from_json(json.dumps(metadata, default=list)), np.uint8
    )
    return zipped(pack(model), files, compression) if files else pack(model)
