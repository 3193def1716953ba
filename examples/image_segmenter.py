"""Populates a segmenter that names each pixel's colour."""

from pathlib import Path

from writers import image_segmenter

DATA = Path(__file__).parent / "data"

writer = image_segmenter.MetadataWriter.create_for_inference(
    DATA / "segmenter.tflite",
    input_norm_mean=[127.5],
    input_norm_std=[127.5],
    label_file_paths=[DATA / "colours.txt"],
)
writer.save("image_segmenter.tflite")
print("Wrote image_segmenter.tflite")
