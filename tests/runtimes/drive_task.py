"""The Task Library."""

import media
import numpy as np
from tflite_support.task import audio, core, processor, text, vision


def _image(path):
    # The tensor borrows the array, so both are returned.
    array = media.pixels(path)
    return vision.TensorImage.create_from_array(array), array


def image_classifier(model, sample, locale=None):
    choices = processor.ClassificationOptions(display_names_locale=locale)
    options = vision.ImageClassifierOptions(core.BaseOptions(file_name=model), choices)
    yield (runner := vision.ImageClassifier.create_from_options(options))
    image, _array = _image(sample)
    yield media.heads(runner.classify(image))


def object_detector(model, sample):
    yield (runner := vision.ObjectDetector.create_from_file(model))
    image, array = _image(sample)
    yield media.boxes(runner.detect(image), array)


def image_segmenter(model, sample):
    yield (runner := vision.ImageSegmenter.create_from_file(model))
    image, _array = _image(sample)
    found = runner.segment(image).segmentations[0]
    yield media.areas(found.category_mask, [label.category_name for label in found.colored_labels])


def image_embedder(model, sample):
    yield (runner := vision.ImageEmbedder.create_from_file(model))
    image, _array = _image(sample)
    yield [head.feature_vector.value.tolist() for head in runner.embed(image).embeddings]


def audio_classifier(model, sample):
    yield (runner := audio.AudioClassifier.create_from_file(model))
    clip = runner.create_input_tensor_audio()
    samples = media.sound(sample)[0][: clip.buffer_size, :1]
    clip.load_from_array(np.repeat(samples, clip.format.channels, axis=1))
    yield media.heads(runner.classify(clip))


def nl_classifier(model, sample):
    yield (runner := text.NLClassifier.create_from_file(model))
    yield media.heads(runner.classify(sample))


def bert_nl_classifier(model, sample):
    yield (runner := text.BertNLClassifier.create_from_file(model))
    yield media.heads(runner.classify(sample))


def text_embedder(model, sample):
    yield (runner := text.TextEmbedder.create_from_file(model))
    yield [head.feature_vector.value.tolist() for head in runner.embed(sample).embeddings]


def bert_question_answerer(model, sample, question="what"):
    yield (runner := text.BertQuestionAnswerer.create_from_file(model))
    yield [answer.text for answer in runner.answer(sample, question).answers]
