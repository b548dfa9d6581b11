"""Installs libraries for Lambda's Python and Linux, in the versions that are installed here."""

import json
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from django.core.management import CommandError
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from tablestock.deploy.runtimes import GLIBC


class Installer:
    """pip would choose versions afresh, and judge markers by the running Python. So it is given
    one level of requirements at a time, pinned, with the markers already judged."""

    def __init__(self, folder: Path, python: str) -> None:
        self.folder, self.python = folder, python
        # For each library whose installed version has no wheel for Lambda: that, and the one taken.
        self.replaced: dict[str, tuple[str, str]] = {}
        self._installed: dict[str, metadata.Distribution] = {
            canonicalize_name(each.name): each for each in metadata.distributions()
        }
        self._followed: set[tuple[str, str]] = set()
        self._options: list[str] = []

    def read(self, file: Path) -> list[Requirement]:
        """The named libraries of a requirements file. Its other lines go to pip as they are."""
        content, named = file.read_bytes(), []
        others: list[str] = []
        for line in re.sub(
            r"\\\r?\n", " ", content.decode(json.detect_encoding(content))
        ).splitlines():
            line = re.split(r"(?:^|\s)#|\s--hash", line)[0].strip()
            try:
                named.append(Requirement(line))
            except InvalidRequirement:
                (self._options if line.startswith(("--", "-i", "-f")) else others).extend(
                    shlex.split(line)
                )
        if others and (failure := self._pip(others, file.parent)):
            raise _failed(failure)
        return [*named, *map(Requirement, self.present())]

    def install(self, wanted: Iterable[Requirement]) -> None:
        level = [each for each in wanted if self._applies(each, "")]
        while level:
            present = self.present()
            new: dict[str, Requirement] = {}
            for each in level:
                if (name := canonicalize_name(each.name)) not in present:
                    first = new.setdefault(name, Requirement(name))
                    first.specifier &= each.specifier
                    first.url = first.url or each.url
            self._fetch(new)
            level = list(self._next_level(level))

    def present(self) -> dict[str, metadata.Distribution]:
        return {
            canonicalize_name(each.name): each
            for each in map(metadata.PathDistribution, self.folder.glob("*.dist-info"))
        }

    def _next_level(self, level: list[Requirement]) -> Iterator[Requirement]:
        present = self.present()
        for each in level:
            name = canonicalize_name(each.name)
            for extra in {"", *each.extras}:
                if (name, extra) not in self._followed:
                    self._followed.add((name, extra))
                    needs = map(Requirement, present[name].requires or ())
                    yield from (need for need in needs if self._applies(need, extra))

    def _applies(self, requirement: Requirement, extra: str) -> bool:
        target = {
            "python_version": self.python,
            # Lambda keeps its runtimes patched.
            "python_full_version": f"{self.python}.99",
            "implementation_name": "cpython",
            "platform_python_implementation": "CPython",
            "os_name": "posix",
            "sys_platform": "linux",
            "platform_system": "Linux",
            "platform_machine": "x86_64",
            "extra": extra,
        }
        return not requirement.marker or requirement.marker.evaluate(target)

    def _fetch(self, wanted: dict[str, Requirement]) -> None:
        lines = {name: self._pinned(name, each) for name, each in wanted.items()}
        loosened = []
        while lines and (failure := self._pip(lines.values())):
            missing = [name for name in lines if f"distribution found for {name}==" in failure]
            if not missing or missing[0] in loosened:
                raise _failed(failure)
            loosened.append(name := missing[0])
            lines[name] = str(wanted[name])
        for name in loosened:
            self.replaced[name] = self._installed[name].version, self.present()[name].version

    def _pinned(self, name: str, requirement: Requirement) -> str:
        installed = self._installed.get(name)
        if not installed or requirement.url:
            return str(requirement)
        if origin := json.loads(installed.read_text("direct_url.json") or "{}").get("url"):
            # A package of that name in the index would be a stranger's.
            raise CommandError(
                f"{name} was not installed from a package index. "
                f"Name it in --requirements, as in “{name} @ {origin}”."
            )
        fits = requirement.specifier.contains(installed.version, prereleases=True)
        return f"{name}=={installed.version}" if fits else str(requirement)

    def _pip(self, lines: Iterable[str], folder: Path | None = None) -> str:
        """Why it failed, or nothing."""
        minors = range(17, GLIBC[self.python] + 1)
        tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in minors)]
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        command += [f"--target={self.folder}", f"--python-version={self.python}", "--no-deps"]
        command += ["--implementation=cp", "--only-binary=:all:", "--no-compile"]
        command += [f"--platform={tag}_x86_64" for tag in tags]
        done = subprocess.run(
            [*command, *self._options, *lines], cwd=folder, capture_output=True, text=True
        )
        return (done.stderr.strip() or "It gave no reason.") if done.returncode else ""


def _failed(reason: str) -> CommandError:
    return CommandError(f"pip could not fetch the libraries for Lambda:\n{reason}")
