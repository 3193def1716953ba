"""Populates a sentiment classifier with a regex tokenizer."""

from pathlib import Path

from writers import metadata_info, nl_classifier

DATA = Path(__file__).parent / "data"

writer = nl_classifier.MetadataWriter.create_for_inference(
    DATA / "text.tflite",
    tokenizer_md=metadata_info.RegexTokenizerMd(r"[^\w\']+", DATA / "words.txt"),
    label_file_paths=[DATA / "sentiments.txt"],
)
writer.save("nl_classifier.tflite")
print("Wrote nl_classifier.tflite")
