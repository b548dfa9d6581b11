from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from tablestock.management.base import TableCommand
from tablestock.sheets.problems import counted, printable
from tablestock.sheets.progress import progress
from tablestock.table.upgrading.running import upgrade_table
from tablestock.table.upgrading.steps import Findings

_SHOWN = 20


class Command(TableCommand):
    help = (
        "Brings the stored rows up to the code: indexes, lists, counts of links and the apps' own "
        "steps. It is safe while the site runs, and after an interruption."
    )
    example = "--check"
    reports = True
    # Checking the URLs imports the entities that only views do, which would be passed over.
    requires_system_checks = ["tablestock", "urls"]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="Write nothing, and exit 1 if anything differs."
        )
        parser.add_argument(
            "--prune",
            action="store_true",
            help="Also remove the entries of indexes that this code does not declare.",
        )

    def handle(self, *args: Any, check: bool, prune: bool, **options: Any) -> None:
        with progress() as track:
            done = upgrade_table(check=check, prune=prune, track=track)
        differences, obstacles = done.differences, done.obstacles
        changed = 0 if check else differences.count
        drift = [*obstacles.examples, *(differences.examples if check else [])]
        lines = [*_lines("Warning", done.warnings), *_lines("Blocked", obstacles)]
        if check:
            lines += _lines("Differs", differences)
        if changed:
            lines.append(f"Made {counted(changed, 'change')}.")
        if not drift:
            lines.append("The table is up to date.")
        figures = {"changed": changed, "drift": drift, "warnings": done.warnings.examples}
        self.report(figures, "\n".join(lines))
        if obstacles.count:
            raise CommandError("Mend what blocks the upgrade, then run upgrade_table again.")
        if drift:
            raise CommandError("The table is not up to date. Run upgrade_table.")


def _lines(label: str, findings: Findings) -> list[str]:
    lines = [f"{label}: {printable(text)}" for text in findings.examples[:_SHOWN]]
    if findings.count > _SHOWN:
        lines.append(f"{label}: and {findings.count - _SHOWN:,} more.")
    return lines
