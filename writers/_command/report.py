"""What the commands say of a model."""

from collections.abc import Sequence

import click

from writer_utils._errors import printable
from writers._checking.rules import Finding
from writers._checking.runtimes import USUAL
from writers._command.terminal import coloured
from writers._verbs.check import NO_TASK
from writers._verbs.delivery import Written
from writers._verbs.show import summary
from writers._verbs.verdict import verdicts


def report(written: Written, runtimes: Sequence[str] = ()) -> None:
    click.echo(f"Wrote {summary(written.info)}")
    for count, adapter in enumerate(written.adapters):
        click.echo(printable(f"  {'' if count else 'Adapters':<12} {adapter}"))
    click.echo()
    print_findings(written.findings, runtimes)


def print_findings(findings: Sequence[Finding], runtimes: Sequence[str]) -> None:
    for runtime, severity, text in verdicts(findings, runtimes):
        click.echo(f"  {runtime:<15} {coloured(text, severity)}")
    for finding in findings:
        # The verdict has said this already of the runtimes that nobody asked about.
        if finding.code != NO_TASK or runtimes or set(USUAL) <= set(finding.runtimes):
            severity = coloured(finding.severity, finding.severity)
            click.echo(f"\n{severity} [{finding.code}] for {', '.join(finding.runtimes)}")
            click.echo(printable(f"  In {finding.place}: {finding.cause}"))
            click.echo(printable(f"  {finding.fix}"))
