"""The job that we time, as people script it today: `old_writers.py MODEL LABELS OUTPUT`.

It uses tflite-support where that is installed, and MediaPipe's writer elsewhere.
"""

import importlib.util
import sys

model_path, labels, output = sys.argv[1:]
with open(model_path, "rb") as source:
    model = source.read()

if importlib.util.find_spec("tflite_support"):
    from tflite_support.metadata_writers import image_classifier

    create = image_classifier.MetadataWriter.create_for_inference
    populated = create(model, [127.5], [127.5], [labels]).populate()
else:
    from mediapipe.tasks.python.metadata.metadata_writers import image_classifier, metadata_writer

    names = metadata_writer.Labels().add_from_file(labels)
    populated, _ = image_classifier.MetadataWriter.create(model, [127.5], [127.5], names).populate()

with open(output, "wb") as target:
    target.write(populated)
