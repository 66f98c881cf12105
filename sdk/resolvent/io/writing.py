"""Writing a Problem as an MPS or LP file."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import highspy
import numpy as np

from resolvent.io.formats.highs_reader import SMALLEST_COEFFICIENT
from resolvent.io.reading import file_format
from resolvent.io.to_highs import to_highs
from resolvent.problem import Problem
from resolvent.storage import PathLike, write_bytes

_FIRST_CODE = 731_940_600_000_000  # of 15 digits, which HiGHS writes in full
_CODE = re.compile(rb"(?<=[ +-])7319406(\d{8})\b")
_ILLEGAL = {".mps": r"[\s$*]", ".lp": r"[^A-Za-z0-9_(),.]"}
_NOT_AN_LP_NAME = re.compile(
    r"[0-9.]|inf|nan|(min(imi[sz]e|imum)?|max(imi[sz]e|imum)?|st|s\.t\.|st\.|subject|such|bounds?"
    r"|free|bin(ary|aries)?|gen(erals?)?|integers?|semis?|sos|end)$",
    re.IGNORECASE,
)


def write_problem(problem: Problem, path: PathLike) -> None:
    """Write the format that the name ends in: .mps or .lp, then perhaps a packing such as .gz."""
    _, suffix = file_format(path)
    coded, numbers = _with_codes(problem)
    highs = to_highs(coded)
    lp = highs.getLp()
    lp.col_names_ = _legal(problem.names, suffix)
    lp.row_names_ = _legal(problem.row_names, suffix)
    highs.passModel(lp)
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "model" + suffix)
        failed = highs.writeModel(str(plain)) == highspy.HighsStatus.kError
        content = b"" if failed else plain.read_bytes()
    if not content.rstrip().lower().endswith((b"endata", b"end")):  # HiGHS ignores a full disk
        raise OSError(f"cannot write {path}: is the disk of {tempfile.gettempdir()} full?")
    if numbers:
        content = _CODE.sub(lambda code: numbers[int(code[1])], content)
    write_bytes(path, content)


def _with_codes(problem: Problem) -> tuple[Problem, list[bytes]]:
    """The problem with a code for each number that HiGHS would leave out, and those numbers.

    They are tiny coefficients, and the lower bound 0 that a negative upper bound would lift.
    """
    matrix = problem.matrix.copy()
    lower = problem.lower.copy()
    is_tiny = abs(matrix.data) <= SMALLEST_COEFFICIENT
    tiny = matrix.data[is_tiny]
    matrix.data[is_tiny] = np.copysign(_FIRST_CODE + np.arange(len(tiny)), tiny)
    is_lifted = (lower == 0) & (problem.upper < 0)
    lower[is_lifted] = _FIRST_CODE + len(tiny)
    numbers = [b"%r" % value for value in abs(tiny).tolist()] + [b"0"] * int(is_lifted.any())
    return replace(problem, matrix=matrix, lower=lower), numbers


def _legal(names: Sequence[str], suffix: str) -> list[str]:
    """The names, changed only where the format forbids them, and still distinct."""
    legal: dict[str, None] = {}
    for name in names:
        if suffix == ".lp":
            name = name.replace("[", "(").replace("]", ")")
        name = re.sub(_ILLEGAL[suffix], "_", name)
        if not name or (suffix == ".lp" and _NOT_AN_LP_NAME.match(name)):
            name = "_" + name
        while name in legal:
            name += f"_{len(legal)}"
        legal[name] = None
    return list(legal)
