"""The `tflite-metadata` command. Most of a short run is spent starting, so this loads little."""

import gc
import importlib.util
import os
import sys


def run() -> None:
    gc.disable()  # Imports make many objects and no garbage.
    _import_flatbuffers_without_numpy()
    from writers._command.group import main

    gc.set_threshold(100_000)
    gc.enable()
    try:
        main()
    finally:
        gc.freeze()  # Spares the collections of an exit that frees everything anyway.


def _import_flatbuffers_without_numpy() -> None:
    """It loads NumPy if it finds it, for methods that no command calls, in a third of our time."""
    spec = importlib.util.find_spec("flatbuffers")
    if spec is None or spec.loader is None or spec.name in sys.modules:
        return
    path = sys.path
    sys.path = [entry for entry in path if not os.path.isdir(os.path.join(entry, "numpy"))]
    try:
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    finally:
        sys.path = path
    module.compat.import_numpy = lambda: None  # The generated bindings ask again.
