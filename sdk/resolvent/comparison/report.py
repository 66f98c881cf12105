"""The stored result of `compare`."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import from_json, to_jsonable_python
from rich.console import Console, Group
from rich.table import Table

from resolvent.comparison.statistics import DEFAULT, Run, Summary, disagreements, summarise
from resolvent.errors import InputError, explain
from resolvent.storage import PathLike, check_format, read_text, write_bytes

FORMAT = "resolvent-report"
VERSION = 2
LIMIT_MB = 256


class Report(BaseModel):
    """Every run of a comparison, with the terms that they shared."""

    model_config = ConfigDict(frozen=True)

    format: str = FORMAT
    version: int = VERSION
    gap: float
    time_limit: float | None
    threads: int
    seed: int
    lp_method: str | None = None  # with one, the default runs are its cold starts
    interrupted: bool
    runs: tuple[Run, ...]

    @model_validator(mode="after")
    def _is_paired(self) -> Self:
        defaults = {(run.solver, run.instance) for run in self.runs if run.policy == DEFAULT}
        for run in self.runs:
            if (run.solver, run.instance) not in defaults:
                raise ValueError(f"{run.instance} has no default run on {run.solver}")
        return self

    @property
    def summaries(self) -> list[Summary]:
        """Each policy on each solver, against that solver's default."""
        return summarise(self.runs)

    @property
    def disagreements(self) -> list[str]:
        """Instances whose objectives, bounds or statuses contradict each other. Expect none."""
        return disagreements(self.runs)

    def summary(self) -> dict[str, Any]:
        """Everything but the single runs, ready for JSON."""
        return self.model_dump(exclude={"runs", "format", "version"}) | {
            "summaries": to_jsonable_python(self.summaries),
            "disagreements": self.disagreements,
        }

    def save(self, path: PathLike) -> None:
        """Write the report as JSON, for `Report.load`."""
        write_bytes(path, self.model_dump_json().encode())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a report of this release or an earlier one."""
        text = read_text(path, LIMIT_MB)
        try:
            document = from_json(text)
        except ValueError as error:
            raise InputError(f"{path} is not a report, or is damaged: {error}") from None
        check_format(path, document, FORMAT, VERSION)
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            raise InputError(f"{path} is not a valid report: {explain(error)}") from None

    def __rich__(self) -> Group:
        table = Table("method" if self.lp_method else "solver", "policy", box=None, pad_edge=False)
        effort = ("iterations", "saved") if self.lp_method else ("nodes",)
        for heading in ("seconds", "speed-up", "95% interval", "wins", "proven", *effort):
            table.add_column(heading, justify="right", no_wrap=True)
        details = []
        summaries = self.summaries
        cold = {s.solver: s.iterations for s in summaries if s.policy == DEFAULT}
        for s in summaries:
            interval = f"{s.interval[0]:.2f}-{s.interval[1]:.2f}" if s.interval else ""
            versus = (f"{s.speed_up:.2f}x", interval, f"{s.wins}/{s.instances}")
            versus = ("", "", "") if s.policy == DEFAULT else versus
            proven = f"{s.proven}/{s.instances}"
            names = [s.solver, s.policy]
            counts = [f"{s.nodes:g}"]
            if self.lp_method:
                names = [self.lp_method, "cold" if s.policy == DEFAULT else s.policy]
                is_warm = s.policy != DEFAULT and cold[s.solver]
                saved = f"{1 - s.iterations / cold[s.solver]:.0%}" if is_warm else ""
                counts = [f"{s.iterations:.1f}", saved]
            table.add_row(*names, f"{s.seconds:.3f}", *versus, proven, *counts)
            if s.policy != DEFAULT:
                stages = ", ".join(f"{name} {seconds:.3f}" for name, seconds in s.stages.items())
                worst = f"worst {s.worst_speed_up:.2f}x on {s.worst_instance}"
                details.append(f"{s.policy} on {names[0]}: {worst}\n  mean seconds: {stages}")
            if s.fallbacks:
                details.append(f"{names[1]} fell back in {s.fallbacks} of {s.instances} runs")
            if marks := s.agreement:
                details.append(
                    f"  against strong branching at {marks.nodes} nodes: top-1 {marks.top_1:.0%}, "
                    f"score ratio {marks.score_ratio:.2f}, cross-entropy {marks.cross_entropy:.2f}"
                )
        conflicts = ", ".join(self.disagreements)
        agreement = f"OBJECTIVES DISAGREE on {conflicts}" if conflicts else "All objectives agree."
        note = " Cut short: only whole instances count." if self.interrupted else ""
        return Group(table, "", *details, agreement + note)

    def __str__(self) -> str:
        console = Console(markup=False, emoji=False, color_system=None, width=100)
        with console.capture() as capture:
            console.print(self)
        return capture.get().rstrip()
