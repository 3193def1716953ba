"""Tensors, shapes and files: what every metadata writer shares."""

from writer_utils._errors import Error, MetadataWarning
from writer_utils._files import load_file, save_file
from writer_utils._images import ImageShape, extract_image_shape
from writer_utils._lookups import (
    get_input_tensor_names,
    get_input_tensor_shape,
    get_input_tensor_types,
    get_input_tensors,
    get_output_tensor_names,
    get_output_tensor_shape,
    get_output_tensor_types,
    get_output_tensors,
)
from writer_utils._model.shape import TensorShape, compute_flat_size
from writer_utils._model.tensors import Quantization, TensorInfo
from writer_utils._tokenizers import get_tokenizer_associated_files

__all__ = [
    "Error",
    "ImageShape",
    "MetadataWarning",
    "Quantization",
    "TensorInfo",
    "TensorShape",
    "compute_flat_size",
    "extract_image_shape",
    "get_input_tensor_names",
    "get_input_tensor_shape",
    "get_input_tensor_types",
    "get_input_tensors",
    "get_output_tensor_names",
    "get_output_tensor_shape",
    "get_output_tensor_types",
    "get_output_tensors",
    "get_tokenizer_associated_files",
    "load_file",
    "save_file",
]
