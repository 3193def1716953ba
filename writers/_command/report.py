"""What a command says of a model that it wrote."""

import click

from writers._verbs.delivery import Written
from writers._verbs.show import summary


def report(written: Written) -> None:
    click.echo(f"Wrote {summary(written.info)}")
