"""Rules, and the findings that they give."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from writers._checking.subject import Subject

Runtimes: TypeAlias = tuple[str, ...]
Test: TypeAlias = Callable[[Subject], Iterable["Fault"]]


@dataclass(frozen=True)
class Finding:
    """
    Attributes:
        code: The rule's name, which does not change between releases.
        severity: "error" if the runtimes reject the model, fail or crash; "warning" if they run
            it but misread or ignore something; or "note".
    """

    code: str
    severity: str
    runtimes: tuple[str, ...]
    place: str
    cause: str
    fix: str


class Fault(NamedTuple):
    """What a rule's test found. `only` narrows the runtimes that the rule concerns."""

    place: str
    cause: str
    fix: str
    only: Runtimes | None = None


class Rule(NamedTuple):
    """The test's docstring states the rule. `says` quotes runtimes' errors; `fix` answers them."""

    code: str
    test: Test
    error: Runtimes = ()
    warning: Runtimes = ()
    note: Runtimes = ()
    says: tuple[str, ...] = ()
    fix: str = ""

    @property
    def effects(self) -> dict[str, Runtimes]:
        return {"error": self.error, "warning": self.warning, "note": self.note}

    def findings(self, subject: Subject) -> Iterator[Finding]:
        for place, cause, fix, only in self.test(subject):
            for severity, runtimes in self.effects.items():
                if concerned := tuple(r for r in runtimes if only is None or r in only):
                    yield Finding(self.code, severity, concerned, place, cause, fix)


class Rules:
    """A set of rules, which starts with those of other sets."""

    def __init__(self, *included: "Rules") -> None:
        self._rules = {rule.code: rule for rules in included for rule in rules}

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules.values())

    def __call__(
        self,
        *,
        error: Runtimes = (),
        warning: Runtimes = (),
        note: Runtimes = (),
        says: Iterable[str] = (),
        fix: str = "",
    ) -> Callable[[Test], Test]:
        """Adds a test as a rule, whose code is the test's name with hyphens."""

        def add(test: Test) -> Test:
            code = test.__name__.replace("_", "-")
            self._rules[code] = Rule(code, test, error, warning, note, tuple(says), fix)
            return test

        return add

    def weigh(
        self, code: str, *, error: Runtimes = (), warning: Runtimes = (), note: Runtimes = ()
    ) -> None:
        """Gives an included rule the effects that it has in this set."""
        self._rules[code] = self._rules[code]._replace(error=error, warning=warning, note=note)


Faults: TypeAlias = Iterator[Fault]
