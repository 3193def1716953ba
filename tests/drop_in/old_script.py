"""A script for tflite-support. It prints what each of its calls gives, and the API's shape.

It runs unchanged on the real package and, through `install_as_tflite_support`, on ours.
"""

import inspect
import json
import sys

import tflite_support.metadata_writers
from tflite_support import flatbuffers, metadata
from tflite_support import metadata_schema_py_generated as schema
from tflite_support.metadata_writers import (
    audio_classifier,
    bert_nl_classifier,
    image_classifier,
    image_segmenter,
    nl_classifier,
    object_detector,
    writer_utils,
)
from tflite_support.metadata_writers import metadata_info as info

metadata_writer = image_classifier.metadata_writer
IMAGENET = [123.675, 116.28, 103.53], [58.395, 57.12, 57.375]
BERT_NAMES = [f"serving_default_{n}:0" for n in ("input_ids", "attention_mask", "token_type_ids")]


def model(name):
    return writer_utils.load_file(f"{name}.tflite")


def calibration(name):
    return info.ScoreCalibrationMd(schema.ScoreTransformationType.LOG, 0.25, f"text/{name}.csv")


def head(name, labels):
    files = [info.LabelFileMd(f"text/{labels}.txt", "en")]
    return info.ClassificationTensorMd(name, "d", files, 0, tensor_name=name)


def writers():
    colours, two = ["text/colours.txt"], ["text/two.txt"]
    general = info.GeneralMd("name", "v1", "d", "author", "MIT")
    infer = image_classifier.MetadataWriter.create_for_inference
    yield infer(model("float"), *IMAGENET, colours, calibration("colours"))
    yield infer(model("uint8"), [127.5], [127.5], colours)
    yield image_segmenter.MetadataWriter.create_for_inference(model("masks"), [0], [255], colours)
    for name in "tf1", "tf2":
        yield object_detector.MetadataWriter.create_for_inference(
            model(name), [127.5], [127.5], ["text/three.txt"], calibration("three")
        )
    yield audio_classifier.MetadataWriter.create_for_inference(model("audio"), 8000, 1, two)
    yield audio_classifier.MetadataWriter.create_from_metadata_info_for_multihead(
        model("heads"),
        general,
        info.InputAudioTensorMd("in", "d", 8000, 2),
        [head("loudness", "two"), head("pitch", "two")],
    )
    regex = info.RegexTokenizerMd(r"\W+", "text/regex.txt")
    yield nl_classifier.MetadataWriter.create_for_inference(model("nl"), regex, two)
    infer = bert_nl_classifier.MetadataWriter.create_for_inference
    yield infer(model("hub"), info.BertTokenizerMd("text/wordpiece.txt"), two)
    pieces = info.SentencePieceTokenizerMd("text/pieces.model", "text/wordpiece.txt")
    yield infer(model("hugging"), pieces, two, *BERT_NAMES)
    for task, name in [
        (image_classifier, "float"),
        (image_segmenter, "masks"),
        (object_detector, "tf2"),
        (audio_classifier, "audio"),
        (nl_classifier, "nl"),
        (bert_nl_classifier, "hub"),
        (metadata_writer, "heads"),
    ]:
        yield task.MetadataWriter.create_from_metadata_info(model(name))
    notes = info.AssociatedFileMd("text/two.txt", "d", schema.AssociatedFileType.DESCRIPTIONS, "fr")
    yield metadata_writer.MetadataWriter.create_from_metadata_info(
        model("nl"),
        general,
        [info.TensorMd(None, "d", [-1], [1], associated_files=[notes])],
        None,
        two,
    )
    yield metadata_writer.MetadataWriter.create_from_metadata(
        model("nl"),
        associated_files=["text/regex.txt"],
        output_process_units=[regex.create_metadata()],
    )


def by_hand():
    root, subgraph, tensor = (
        schema.ModelMetadataT(),
        schema.SubGraphMetadataT(),
        schema.TensorMetadataT(),
    )
    tensor.dimensionNames = ["batch", "class"]
    tensor.associatedFiles = [info.LabelFileMd("colours.txt").create_metadata()]
    subgraph.inputTensorMetadata, subgraph.outputTensorMetadata = (
        [schema.TensorMetadataT()],
        [tensor],
    )
    root.name, root.subgraphMetadata = "é", [subgraph]
    builder = flatbuffers.Builder(0)
    builder.Finish(root.Pack(builder), metadata.MetadataPopulator.METADATA_FILE_IDENTIFIER)
    first = metadata.MetadataPopulator.with_model_buffer(model("float"))
    first.load_metadata_buffer(builder.Output())
    first.load_associated_files(["text/colours.txt"])
    first.populate()
    second = metadata.MetadataPopulator.with_model_buffer(model("uint8"))
    second.load_metadata_and_associated_files(first.get_model_buffer())
    second.populate()
    return second.get_model_buffer()


def shown(populated):
    displayer = metadata.MetadataDisplayer.with_model_buffer(populated)
    names = displayer.get_packed_associated_file_list()
    files = {name: displayer.get_associated_file_buffer(name).decode() for name in names}
    return {"metadata": json.loads(displayer.get_metadata_json()), "files": files}


def arguments(value):
    try:
        return list(inspect.signature(value).parameters)
    except (TypeError, ValueError):
        return None


def surface(owner, prefix):
    """Yields each public name, with the arguments of those that can be called."""
    for name in dir(owner):
        value = getattr(owner, name)
        origin = getattr(value, "__module__", None)
        if name.startswith("_") or inspect.ismodule(value) or origin in ("typing", "__future__"):
            continue
        yield f"{prefix}.{name}", arguments(value)
        if inspect.isclass(value):
            yield from surface(value, f"{prefix}.{name}")


modules = {
    name: getattr(tflite_support.metadata_writers, name)
    for name in (
        "audio_classifier",
        "bert_nl_classifier",
        "image_classifier",
        "image_segmenter",
        "metadata_info",
        "nl_classifier",
        "object_detector",
        "writer_utils",
    )
} | {"metadata": metadata, "metadata_writer": metadata_writer}
report = {
    "written": [
        shown(writer.populate()) | {"before": json.loads(writer.get_metadata_json())}
        for writer in writers()
    ]
    + [shown(by_hand())],
    "surface": dict(entry for name, module in modules.items() for entry in surface(module, name)),
}
if len(sys.argv) > 1:
    report["read"] = shown(writer_utils.load_file(sys.argv[1]))
print(json.dumps(report))
