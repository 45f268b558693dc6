"""The slow parts, which are commands of their own too."""

import click

from benchmarks import annif_client, label_studio, long_pdf, pages
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import Report


def _call(command: click.Command, *arguments: object) -> None:
    click.echo()
    command.main(list(map(str, arguments)), standalone_mode=False)


def pdf(plan: Plan, report: Report) -> None:
    _call(long_pdf.main)


def large_home_pages(plan: Plan, report: Report) -> None:
    _call(pages.main, plan.new_folder() / "home")


def label_studio_push(plan: Plan, report: Report) -> None:
    _call(label_studio.main, plan.abstracts)


def annif_as_client(plan: Plan, report: Report) -> None:
    _call(annif_client.main, plan.abstracts, "--reviews", plan.reviews)
