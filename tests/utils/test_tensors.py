import array
import io

import numpy as np
import pytest
from PIL import Image

import writer_utils
from tests import corpus
from tests.tiny import vision
from tests.tiny.net import Net, unpack
from writer_utils import Error, Quantization, TensorInfo, TensorShape, compute_flat_size
from writers.schema_py_generated import TensorType


@pytest.fixture
def model():
    net = Net()
    x = net.input([-1, 4], "int8", "x:0", (0.5, -3))
    return net.build([net.op("DEQUANTIZE", [x], [-1, 4], name="y:0")], ["x"], ["y"])


@pytest.mark.parametrize(
    "kind", [bytes, bytearray, memoryview, lambda b: np.frombuffer(b, np.uint8)]
)
def test_lookups_take_any_buffer(model, kind):
    assert writer_utils.get_input_tensor_shape(kind(model), 0) == array.array("i", [1, 4])
    assert writer_utils.get_output_tensor_shape(kind(model), 0) == array.array("i", [1, 4])
    assert writer_utils.get_input_tensor_names(kind(model)) == ["x:0"]
    assert writer_utils.get_output_tensor_names(kind(model)) == ["y:0"]
    assert writer_utils.get_input_tensor_types(kind(model)) == [TensorType.INT8]
    assert writer_utils.get_output_tensor_types(kind(model)) == [TensorType.FLOAT32]


def test_a_record_holds_everything_and_survives_json(model, put):
    (tensor,) = writer_utils.get_input_tensors(put("m.tflite", model))
    shapes = TensorShape([-1, 4]), TensorShape([1, 4])
    assert tensor == TensorInfo("x:0", "x", *shapes, TensorType.INT8, Quantization((0.5,), (-3,)))
    assert TensorInfo.from_json(tensor.to_json()) == tensor
    assert (tensor.size_in_bytes, writer_utils.get_output_tensors(model)[0].size_in_bytes) == (
        4,
        16,
    )


def test_signature_keys_follow_their_tensors():
    outputs = writer_utils.get_output_tensors(vision.two_heads())
    assert [(t.signature_key, t.shape[1]) for t in outputs] == [("output_1", 2), ("output_0", 8)]


def test_an_index_out_of_range_is_refused(model):
    with pytest.raises(Error, match="no input 1"):
        writer_utils.get_input_tensor_shape(model, 1)


@pytest.mark.parametrize(
    ("dims", "elements", "text"), [([], 1, "[]"), ([2, 3], 6, "[2, 3]"), ([-1, 3], -1, "[-1, 3]")]
)
def test_shapes(dims, elements, text):
    shape = TensorShape(dims)
    assert (shape.rank, shape.num_elements, str(shape)) == (len(dims), elements, text)


@pytest.mark.parametrize(("shape", "size"), [(None, 0), ([], 0), (np.array([2, 3]), 6)])
def test_flat_size(shape, size):
    assert compute_flat_size(shape) == size


@pytest.mark.parametrize(
    ("mode", "kind", "channels"),
    [("RGB", "JPEG", 3), ("L", "JPEG", 1), ("RGBA", "PNG", 4), ("LA", "PNG", 2), ("P", "PNG", 3)],
)
def test_an_images_shape_needs_only_its_header(mode, kind, channels):
    Image.new(mode, (300, 200)).save(stream := io.BytesIO(), kind)
    assert writer_utils.extract_image_shape(stream.getvalue()[:-14]) == (200, 300, channels)


def test_other_files_have_no_image_shape(put):
    with pytest.raises(Error, match=r"a\.gif.*JPEG or PNG"):
        writer_utils.extract_image_shape(put("a.gif", b"GIF89a"))


@corpus.each_model
def test_real_models_read_as_litert_reads_them(path):
    graph = unpack(path.read_bytes()).subgraphs[0]
    ours = writer_utils.get_input_tensors(path) + writer_utils.get_output_tensors(path)
    for tensor, index in zip(ours, [*graph.inputs, *graph.outputs], strict=True):
        theirs = graph.tensors[index]
        assert (tensor.name, tensor.type) == (theirs.name.decode(), theirs.type)
        assert list(tensor.default_shape) == list([] if theirs.shape is None else theirs.shape)
