"""Populates a detector that boxes red, green and blue corners."""

from pathlib import Path

from writers import object_detector

DATA = Path(__file__).parent / "data"

writer = object_detector.MetadataWriter.create_for_inference(
    DATA / "detector.tflite",
    input_norm_mean=[127.5],
    input_norm_std=[127.5],
    label_file_paths=[DATA / "primaries.txt"],
)
writer.save("object_detector.tflite")
print("Wrote object_detector.tflite")
