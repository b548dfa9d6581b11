"""What an upgrade reports, and the steps that apps add to it."""

from collections.abc import Callable
from dataclasses import dataclass, field

# A table can differ in millions of rows.
MAX_EXAMPLES = 100


@dataclass
class Findings:
    count: int = 0
    examples: list[str] = field(default_factory=list)

    def add(self, text: str) -> None:
        self.count += 1
        if len(self.examples) < MAX_EXAMPLES:
            self.examples.append(text)


@dataclass
class Upgrade:
    """One run of `upgrade_table`. With `check`, nothing may be written."""

    check: bool = False
    # Whether to remove what the code does not declare.
    prune: bool = False
    differences: Findings = field(default_factory=Findings)
    obstacles: Findings = field(default_factory=Findings)
    warnings: Findings = field(default_factory=Findings)

    def differs(self, what: str) -> None:
        """Report something that was mended, or that would be without `check`."""
        self.differences.add(what)

    def blocked(self, what: str) -> None:
        """Report something that a person must mend. The step then stays incomplete."""
        self.obstacles.add(what)


@dataclass(frozen=True)
class Step:
    name: str
    run: Callable[[Upgrade], None]

    def __call__(self, upgrade: Upgrade) -> None:
        self.run(upgrade)

    def __str__(self) -> str:
        return self.name

    @property
    def tag(self) -> str:
        return f"##{self.name}"


steps: dict[str, Step] = {}


def upgrade_step(name: str) -> Callable[[Callable[[Upgrade], None]], Step]:
    """Add a function to every upgrade. It must be safe to repeat, and beside other writers."""

    def register(run: Callable[[Upgrade], None]) -> Step:
        if name in steps:
            raise TypeError(f"There is an upgrade step “{name}” already. Give each its own name.")
        steps[name] = Step(name, run)
        return steps[name]

    return register
