"""The `tflite-metadata` command."""

import click

from writers._command import check, edit, generate, inspect, run, write
from writers._command.terminal import Commands

_EXAMPLES = """\b
Examples:
  tflite-metadata write model.tflite -o out.tflite --labels labels.txt --normalize signed
  tflite-metadata show out.tflite

\b
Shell completion, for bash (or with zsh_source, for zsh):
  eval "$(_TFLITE_METADATA_COMPLETE=bash_source tflite-metadata)"
"""


@click.group(
    "tflite-metadata",
    cls=Commands,
    commands=[
        write.write,
        check.check,
        inspect.show,
        run.predict,
        run.suggest_normalization,
        generate.card,
        generate.codegen,
        edit.extract,
        edit.apply,
        edit.copy,
        edit.strip,
        edit.bundle,
    ],
    epilog=_EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="tflite-metadata-writers")
def main() -> None:
    """Write and read the metadata of .tflite models.

    The exit status is 0 for success, 1 for a refusal and 2 for wrong usage.
    """
