"""Writing a Problem as an MPS or LP file."""

import gzip
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import highspy

from resolvent.modeling.reading import file_format
from resolvent.modeling.to_highs import to_highs
from resolvent.problem import Problem
from resolvent.storage import PathLike, replacing

_ILLEGAL = {".mps": r"[\s$*]", ".lp": r"[^A-Za-z0-9_(),.]"}
_NOT_AN_LP_NAME = re.compile(
    r"[0-9.]|inf|nan|(min(imi[sz]e|imum)?|max(imi[sz]e|imum)?|st|s\.t\.|st\.|subject|such|bounds?"
    r"|free|bin(ary|aries)?|gen(erals?)?|integers?|semis?|sos|end)$",
    re.IGNORECASE,
)


def write_problem(problem: Problem, path: PathLike) -> None:
    """Write the format that the name ends in: .mps or .lp, with or without .gz."""
    _, suffix = file_format(path)
    highs = to_highs(problem)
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
    with replacing(path) as draft:
        draft.write_bytes(gzip.compress(content) if draft.suffix.lower() == ".gz" else content)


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
