"""Populates a sentiment classifier with BERT's inputs."""

from pathlib import Path

from writers import bert_nl_classifier, metadata_info

DATA = Path(__file__).parent / "data"

writer = bert_nl_classifier.MetadataWriter.create_for_inference(
    DATA / "bert.tflite",
    tokenizer_md=metadata_info.BertTokenizerMd(DATA / "wordpieces.txt"),
    label_file_paths=[DATA / "sentiments.txt"],
)
writer.save("bert_nl_classifier.tflite")
print("Wrote bert_nl_classifier.tflite")
