"""`tflite-metadata check`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from writer_utils._errors import Error, printable
from writers._checking.runtimes import named
from writers._command import arguments
from writers._command.report import print_findings
from writers._command.terminal import complain, explained
from writers._verbs.check import report
from writers._verbs.verdict import passes, verdicts

_EXAMPLES = """\b
Examples:
  tflite-metadata check model.tflite
  tflite-metadata check app/src/main/assets --for mediapipe --strict
"""


@click.command(epilog=_EXAMPLES)
@click.argument("models", metavar="MODEL...", type=arguments.PATH, nargs=-1, required=True)
@arguments.runtimes("A runtime that must run each model.")
@arguments.task
@arguments.as_json
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
def check(
    models: tuple[str, ...],
    runtimes: tuple[str, ...],
    task: str | None,
    as_json: bool,
    strict: bool,
) -> None:
    """Say whether each runtime will run each MODEL correctly. Folders are searched.

    The exit status is 1 on an error for a runtime named with --for, or, with none named, when
    neither the Task Library nor MediaPipe 1.x can run a model.
    """
    runtimes, records, has_failed = named(runtimes), [], False
    for path in [path for given in models for path in _models(given)]:
        try:
            found_task, findings = report(path, task, runtimes)
        except OSError as error:
            complain("error", explained(error))
            has_failed = True
            continue
        records.append(
            {
                "model": path,
                "task": found_task,
                "passes": passes(findings, runtimes, strict),
                "verdicts": {v.runtime: v.severity for v in verdicts(findings, runtimes)},
                "findings": list(map(asdict, findings)),
            }
        )
        if not as_json:
            gap = "\n" if records[1:] else ""
            click.echo(f"{gap}{printable(path)}{f' ({found_task})' if found_task else ''}")
            print_findings(findings, runtimes)
    if as_json:
        click.echo(json.dumps(records, indent=2))
    if has_failed or not all(record["passes"] for record in records):
        raise click.exceptions.Exit(1)


def _models(given: str) -> list[str]:
    if not Path(given).is_dir():
        return [given]
    found = (p for p in Path(given).rglob("*") if p.suffix.lower() in (".tflite", ".task"))
    if paths := sorted(str(path) for path in found if not path.is_dir()):
        return paths
    raise Error(f"{given!r} holds no .tflite or .task file. Check the path.")
