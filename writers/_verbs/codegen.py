"""Code that calls one model."""

import keyword
import os
import pprint
import re
import unicodedata

from writer_utils._container.model_file import open_model
from writer_utils._errors import Error
from writer_utils._files import save_file
from writer_utils._source import BytesOrPath, StrPath
from writers._checking.runtimes import MEDIAPIPE_1
from writers._checking.subject import Subject
from writers._description import parts
from writers._inference.standalone import classes_in, program_for
from writers._task import Task
from writers._verbs.check import examine
from writers._verbs.delivery import require_not_input
from writers._verbs.read import model_info, name_of
from writers._verbs.rendering import render
from writers._verbs.session import pipeline_of, task_and_subject

LANGUAGES = "python", "typescript"
_PACKAGES = {"PIL": "pillow", "re2": "google-re2", "ai_edge_litert": "ai-edge-litert"}
_LIBRARIES = "ai_edge_litert numpy PIL re2 sentencepiece soundfile soxr tokenizers"


def codegen(
    model: BytesOrPath,
    output: StrPath | None = None,
    *,
    lang: str = "python",
    class_name: str | None = None,
    task: str | None = None,
    locale: str | None = None,
) -> str:
    """Returns a class that runs this model, and saves it.

    In Python it stands on LiteRT alone, and making it needs the extra `run`. In TypeScript it
    stands on MediaPipe Tasks.
    """
    if lang.lower() not in LANGUAGES:
        raise Error(f"--lang takes python or typescript, not {lang!r}.")
    require_not_input(output, [model])
    file = (
        os.path.basename(name_of(model)) if isinstance(model, str | os.PathLike) else "model.tflite"
    )
    with open_model(model) as opened:
        found, subject = task_and_subject(opened, name_of(model), task)
        name = class_name or _class_name(file)
        if lang.lower() == "python":
            code = _python(found, subject, file, name, locale)
        else:
            code = _typescript(found, subject, file, name, locale)
    defined = re.findall(
        r"^(?:export )?(?:class|def|const) (\w+)|^(\w+)[: ]|import (?:type )?(\w+)$",
        code,
        re.MULTILINE,
    )
    is_taken = [word for words in defined for word in words].count(name) > 1
    if not re.fullmatch(r"[A-Z]\w*", name, re.ASCII) or keyword.iskeyword(name) or is_taken:
        raise Error(f"{name!r} cannot name the class. Give --class-name one like PetClassifier.")
    if output is not None:
        save_file(code.encode(), output)
    return code


def _class_name(file: str) -> str:
    words = re.findall(
        r"[A-Za-z0-9]+",
        unicodedata.normalize("NFKD", os.path.splitext(file)[0]).encode("ascii", "ignore").decode(),
    )
    stem = "".join(word[0].upper() + word[1:] for word in words).lstrip("0123456789")
    return (stem[:1].upper() + stem[1:]).removesuffix("Model") + "Model"


def _python(task: Task, subject: Subject, file: str, name: str, locale: str | None) -> str:
    pipeline = pipeline_of(task, subject, locale)
    runner = [("writers._inference.runner", each) for each in ("os", "Runner", "Prediction")]
    program = program_for([*runner, *classes_in(pipeline)])
    code = "\n".join(program.imports + program.definitions)
    used = [each for each in _LIBRARIES.split() if re.search(rf"(import|from) {each}\b", code)]
    return render(
        "class.py",
        name=name,
        task=task.name,
        file=ascii(file),
        packages=[_PACKAGES.get(each, each) for each in used],
        program=program,
        pipeline=pprint.pformat(pipeline, width=100, compact=True),
        source=pipeline.input.SOURCE,
    )


def _typescript(task: Task, subject: Subject, file: str, name: str, locale: str | None) -> str:
    findings = examine(subject.model, name_of(file), task, MEDIAPIPE_1).findings
    if errors := [finding for finding in findings if finding.severity == "error"]:
        raise Error(
            f"{subject.model.name} would fail in MediaPipe. {errors[0].cause} {errors[0].fix}"
        )
    audio = parts.content(subject.inputs[0].described, "AudioProperties") or {}
    return render(
        "module.ts",
        name=name,
        web=task.web,
        file=file,
        locale=locale if subject.heads else None,
        labels=[label for head in model_info(subject.model, file, task).labels for label in head],
        sample_rate=audio.get("sample_rate"),
    )
