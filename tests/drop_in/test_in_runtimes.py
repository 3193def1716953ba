"""What the six writers write gives the right answer in each real runtime."""

import math

import pytest

import writers
from tests import corpus
from tests.tiny import samples, sound, text, vision
from writers import metadata_info as info
from writers.metadata_schema_py_generated import ScoreTransformationType

SIGNED = [127.5], [127.5]
PATTERN = r"[^\w\']+"


@pytest.fixture
def answer(runtime, put):
    def answer(task, model, *arguments, sample):
        writer = getattr(writers, task).MetadataWriter.create_for_inference(model, *arguments)
        return runtime.answer(task, put("out.tflite", writer.populate()), sample)

    return answer


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_image_classifier(answer, put, tmp_path, dtype):
    model = vision.classifier(dtype, dtype=dtype)
    labels = put("labels.txt", "\ufeff" + "\r\n".join(vision.COLOURS) + "\r\n\r\n\r\n")
    for colour in "black", "cyan":
        sample = samples.picture(tmp_path / "a.png", colour)
        assert answer("image_classifier", model, *SIGNED, [labels], sample=sample) == colour


def test_calibration_with_a_final_line_break(runtime, put, tmp_path):
    rows = put("calibration.csv", "0.5,2,1\r\n" * 7 + "\r\n")
    calibration = info.ScoreCalibrationMd(ScoreTransformationType.IDENTITY, 0.125, rows)
    writer = writers.image_classifier.MetadataWriter.create_for_inference(
        vision.classifier(), *SIGNED, [put("labels.txt", vision.COLOURS)], calibration
    )
    red = samples.picture(tmp_path / "a.png", "red")
    (head,) = runtime.run("image_classifier", put("out.tflite", writer.populate()), red)
    scores = {found["label"]: found["score"] for found in head}
    assert scores["red"] == pytest.approx(0.5 / (1 + math.exp(-3)), abs=1e-3)
    assert scores["white"] == 0.125


@pytest.mark.parametrize(
    "export",
    [
        {"stores_shapes": False},
        {"order": (2, 0, 3, 1)},
        {"order": (2, 0, 3, 1), "indices_follow_order": True, "stores_shapes": False},
    ],
    ids=["tf1", "tf2", "renumbered"],
)
def test_object_detector(runtime, put, tmp_path, export):
    writer = writers.object_detector.MetadataWriter.create_for_inference(
        vision.detector(**export), *SIGNED, [put("labels.txt", vision.PRIMARIES)]
    )
    sample = samples.picture(tmp_path / "a.png", "black", top_right="blue")
    (found,) = runtime.run("object_detector", put("out.tflite", writer.populate()), sample)
    assert (found["label"], found["box"]) == ("blue", [0.5, 0, 1, 0.5])
    assert 0.9 < found["score"] < 1


def test_image_segmenter(answer, put, tmp_path):
    sample = samples.picture(tmp_path / "a.png", "black", top_right="yellow")
    labels = [put("labels.txt", vision.COLOURS)]
    assert answer("image_segmenter", vision.segmenter(), *SIGNED, labels, sample=sample) == "yellow"


@pytest.mark.parametrize("pitch", sound.PITCHES)
def test_audio_classifier(answer, put, tmp_path, pitch):
    sample = samples.tone(tmp_path / "a.wav", sound.PITCHES[pitch])
    arguments = sound.SAMPLE_RATE, 1, [put("labels.txt", list(sound.PITCHES))]
    assert answer("audio_classifier", sound.audio_classifier(), *arguments, sample=sample) == pitch


def test_audio_heads_follow_their_tensor_names(runtime, put, tmp_path):
    heads = [
        info.ClassificationTensorMd(
            name, None, [info.LabelFileMd(put(name, labels))], tensor_name=name
        )
        for name, labels in [("loudness", sound.LOUDNESS), ("pitch", list(sound.PITCHES))]
    ]
    writer = writers.audio_classifier.MetadataWriter.create_from_metadata_info_for_multihead(
        sound.audio_classifier(heads=2), None, info.InputAudioTensorMd("in", None, 8000, 1), heads
    )
    model, sample = put("out.tflite", writer.populate()), samples.tone(tmp_path / "a.wav", 440)
    assert runtime.answer("audio_classifier", model, sample) == "loud+low"


@pytest.mark.parametrize(
    "vocabulary",
    [
        text.REGEX_VOCABULARY,
        "\ufeff" + text.REGEX_VOCABULARY.replace(" ", "\t").replace("\n", "\r\n\r\n"),
        text.REGEX_TOKENS,
    ],
    ids=["clean", "windows", "no ids"],
)
def test_nl_classifier(answer, put, vocabulary):
    tokenizer = info.RegexTokenizerMd(PATTERN, put("vocab.txt", vocabulary))
    arguments = text.nl_classifier(), tokenizer, [put("labels.txt", "negative\r\npositive\r\n")]
    assert answer("nl_classifier", *arguments, sample="i love this") == "positive"
    assert answer("nl_classifier", *arguments, sample="this is awful") == "negative"


@pytest.mark.parametrize("names", [text.HUGGING_FACE, text.TF_HUB], ids=["hugging face", "tf hub"])
@pytest.mark.parametrize("keys_only", [False, True])
def test_bert_nl_classifier(answer, put, names, keys_only):
    vocabulary = put("vocab.txt", text.WORDPIECE_VOCABULARY.replace("\n", "\r\n"))
    model = text.bert_classifier(names, keys_only=keys_only)
    arguments = model, info.BertTokenizerMd(vocabulary), [put("labels.txt", text.SENTIMENTS)]
    assert answer("bert_nl_classifier", *arguments, sample="I enjoyed this") == "positive"


def test_sentencepiece(answer, put):
    tokenizer, pieces = text.sentencepiece_model()
    arguments = (
        text.bert_classifier(tokens=pieces),
        info.SentencePieceTokenizerMd(put("pieces.model", tokenizer)),
        [put("labels.txt", text.SENTIMENTS)],
    )
    assert answer("bert_nl_classifier", *arguments, sample="i love this") == "positive"
    assert answer("bert_nl_classifier", *arguments, sample="a bad film") == "negative"


def writer_for(job):
    words = job["options"].split()
    options = dict(zip(words[::2], words[1::2], strict=True))
    model, task = corpus.model_of(job), job["task"]
    if "=" in options["--labels"]:
        heads = [word.split("=") for word in words if "=" in word]
        return writers.metadata_writer.MetadataWriter.create_from_metadata_info(
            model,
            input_md=[info.InputImageTensorMd("image", None, *SIGNED)],
            output_md=[
                info.ClassificationTensorMd(
                    key, None, [info.LabelFileMd(corpus.ROOT / path)], tensor_name=key
                )
                for key, path in heads
            ],
        )
    if task == "audio_classifier":
        arguments = int(options["--sample-rate"]), 1
    elif task == "nl_classifier":
        arguments = [info.RegexTokenizerMd(PATTERN, corpus.ROOT / options["--vocab"])]
    elif task == "bert_nl_classifier":
        arguments = [info.BertTokenizerMd(corpus.ROOT / options["--vocab"])]
    else:
        arguments = [float(options["--mean"])], [float(options["--std"])]
    create = getattr(writers, task).MetadataWriter.create_for_inference
    return create(model, *arguments, [corpus.ROOT / options["--labels"]])


@corpus.each_job(lambda job: "--adapt" not in job["options"])
def test_real_models(job, runtime, tmp_path):
    writer_for(job).save(output := tmp_path / "out.tflite")
    if job["task-library"] == "yes" or runtime.name == "mediapipe":
        assert runtime.answer(job["task"], output, corpus.sample_of(job)) == job["expect"]
    else:
        assert runtime.attempt(job["task"], output, corpus.sample_of(job))["outcome"] == "reject"
