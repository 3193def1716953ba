"""Findings, summed up for each runtime."""

from collections.abc import Sequence
from typing import NamedTuple

from writer_utils._errors import plural
from writers._checking import runtimes as known
from writers._checking.rules import Finding
from writers._verbs.check import NO_TASK, has_error


class Verdict(NamedTuple):
    """`severity` is "error", "warning" or "ok"."""

    runtime: str
    severity: str
    text: str


def verdicts(findings: Sequence[Finding], runtimes: Sequence[str] = ()) -> list[Verdict]:
    return [_verdict([f for f in findings if r in f.runtimes], r) for r in runtimes or known.ALL]


def passes(findings: Sequence[Finding], runtimes: Sequence[str], strict: bool) -> bool:
    """Each runtime that is named must run the model. With none named, one usual one is enough."""
    if strict and any(finding.severity == "warning" for finding in findings):
        return False
    return (all if runtimes else any)(not has_error(findings, r) for r in runtimes or known.USUAL)


def _verdict(findings: list[Finding], runtime: str) -> Verdict:
    severities = [finding.severity for finding in findings]
    if any(finding.code == NO_TASK for finding in findings):
        severity, text = "error", "has no such task"
    elif "error" in severities:
        severity, text = "error", f"fails: {plural(severities.count('error'), 'error')}"
    elif "warning" in severities:
        severity, text = "warning", f"runs, with {plural(severities.count('warning'), 'warning')}"
    else:
        severity, text = "ok", "runs"
    return Verdict(
        runtime, severity, text + (" (from documentation)" if runtime in known.DOCUMENTED else "")
    )
