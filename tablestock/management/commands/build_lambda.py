import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from tablestock.deploy.runtimes import RUNNING_PYTHON, add_python, known
from tablestock.extras import require_extra
from tablestock.management.base import TableCommand

# Lambda's limit on a package, unpacked.
LARGEST = 250 * 2**20


class Command(TableCommand):
    help = "Packages this project for AWS Lambda. The handler is tablestock.aws_lambda.handler."
    example = "site.zip"
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.zip", help="Replaced if it exists.")
        add_python(parser)
        parser.add_argument(
            "--requirements",
            type=Path,
            metavar="FILE",
            help="Libraries that no import or setting of the project names, as pip lists them.",
        )

    def handle(self, *args: Any, file: Path, python: str, **options: Any) -> None:
        if file.suffix.lower() != ".zip" or file.is_dir() or not file.parent.is_dir():
            raise CommandError(f"Name a .zip file in a folder that exists, not “{file}”.")
        if not hasattr(settings, "BASE_DIR"):
            raise CommandError("Set BASE_DIR to the folder that holds the project's apps.")
        try:
            unpacked, replaced = _build(file, known(python), options["requirements"])
        except OSError as error:
            raise CommandError(f"The package could not be written: {error}") from error
        for name, (installed, taken) in replaced.items():
            self.stderr.write(
                f"Warning: {name} {installed} has no wheel for Lambda's Python {python}, so the "
                f"package has {taken}. Test with that version, or deploy on a newer Python.",
                self.style.WARNING,
            )
        if python != RUNNING_PYTHON:
            self.stderr.write(
                "Warning: the package has no bytecode, which slows each cold start. "
                f"Build it with Python {python} to include that.",
                self.style.WARNING,
            )
        zipped = file.stat().st_size
        self.report(
            {"python": python, "bytes": zipped, "unpacked_bytes": unpacked},
            f"Wrote {file} for Python {python} on x86_64: "
            f"{zipped / 1e6:.0f} MB, or {unpacked / 1e6:.0f} MB unpacked.",
        )


def _build(
    file: Path, python: str, requirements: Path | None
) -> tuple[int, dict[str, tuple[str, str]]]:
    require_extra("lambda")
    from tablestock.deploy.package import assemble, write_zip

    with TemporaryDirectory() as scratch:
        folder, draft = Path(scratch, "package"), Path(scratch, "package.zip")
        replaced = assemble(folder, python, requirements)
        if (unpacked := write_zip(folder, draft)) > LARGEST:
            raise CommandError(
                f"The package is {unpacked / 2**20:.0f} MB unpacked, and Lambda takes 250. "
                "Leave out large libraries or files."
            )
        shutil.move(draft, file)
    return unpacked, replaced
