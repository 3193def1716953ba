"""Standing in for tflite-support in code that cannot be edited."""

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

_MODULES = ("metadata", "metadata_schema_py_generated", "schema_py_generated")
_WRITERS = (
    "audio_classifier",
    "bert_nl_classifier",
    "image_classifier",
    "image_segmenter",
    "metadata_info",
    "metadata_writer",
    "nl_classifier",
    "object_detector",
    "writer_utils",
)


def install_as_tflite_support() -> None:
    """Makes later imports of tflite-support's metadata modules give ours, in this process.

    If tflite-support is installed, its other modules, such as `tflite_support.task`, still load.
    """
    real = importlib.util.find_spec("tflite_support")
    package = _package("tflite_support", list((real and real.submodule_search_locations) or []))
    package_of_writers = _package("tflite_support.metadata_writers", [])
    _attach(package, "metadata_writers", package_of_writers)
    _attach(package, "flatbuffers", importlib.import_module("flatbuffers"))
    for parent, names in (package, _MODULES), (package_of_writers, _WRITERS):
        for name in names:
            _attach(parent, name, importlib.import_module(f"writers.{name}"))


def _package(name: str, path: list[str]) -> ModuleType:
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = path
    return sys.modules.setdefault(name, importlib.util.module_from_spec(spec))


def _attach(parent: ModuleType, name: str, module: ModuleType) -> None:
    setattr(parent, name, module)
    sys.modules[f"{parent.__name__}.{name}"] = module
