"""Populates an audio classifier that tells a low tone from a high one."""

from pathlib import Path

from writers import audio_classifier

DATA = Path(__file__).parent / "data"

writer = audio_classifier.MetadataWriter.create_for_inference(
    DATA / "audio.tflite",
    sample_rate=8000,
    channels=1,
    label_file_paths=[DATA / "pitches.txt"],
)
writer.save("audio_classifier.tflite")
print("Wrote audio_classifier.tflite")
