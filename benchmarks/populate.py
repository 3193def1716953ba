"""Times `create_for_inference(...).populate()` on MODEL and LABELS, and prints median seconds.

It uses tflite-support where that is installed, and this project elsewhere.
"""

import importlib
import importlib.util
import statistics
import sys
import timeit
from pathlib import Path

package = (
    "tflite_support.metadata_writers" if importlib.util.find_spec("tflite_support") else "writers"
)
create = importlib.import_module(package).image_classifier.MetadataWriter.create_for_inference
model, labels = Path(sys.argv[1]).read_bytes(), sys.argv[2]
times = timeit.repeat(
    lambda: create(model, [127.5], [127.5], [labels]).populate(), number=1, repeat=51
)
print(statistics.median(times))
