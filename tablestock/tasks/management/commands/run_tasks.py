import math
from typing import Any

from django.core.management import CommandParser

from tablestock.management import TableCommand, whole_number
from tablestock.tasks.runner import Report, run_due


class Command(TableCommand):
    help = "Runs the tasks that are due, and ends."
    example = "--json"
    reports = True
    # Lambda's schedule gives such a command the time that it has left, as `seconds`.
    timed = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--seconds",
            type=whole_number(1, 86_400),
            help="End within this time, and leave the rest for the next run.",
        )

    def handle(self, *args: Any, seconds: float | None, **options: Any) -> None:
        run = run_due(seconds or math.inf)
        figures = self.figures(run)
        text = " ".join(f"{name.capitalize()}: {number:,}." for name, number in figures.items())
        self.report(figures, f"{run.last_problem}\n{text}".lstrip())

    def figures(self, run: Report) -> dict[str, int]:
        return {
            "done": run.done.total(),
            "waiting": run.waiting.total(),
            "failed": run.failed.total(),
        }
