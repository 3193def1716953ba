"""Populates an image classifier that names an image's colour."""

from pathlib import Path

from writers import image_classifier

DATA = Path(__file__).parent / "data"

writer = image_classifier.MetadataWriter.create_for_inference(
    DATA / "classifier.tflite",
    input_norm_mean=[127.5],
    input_norm_std=[127.5],
    label_file_paths=[DATA / "colours.txt"],
)
writer.save("image_classifier.tflite")
print("Wrote image_classifier.tflite")
