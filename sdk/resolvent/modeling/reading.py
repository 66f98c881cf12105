"""Reading MPS and LP files, through HiGHS's parsers."""

import codecs
import re
import tempfile
from pathlib import Path

import highspy
import numpy as np
from scipy.sparse import csc_array

from resolvent.errors import InputError
from resolvent.problem import Problem
from resolvent.storage import PathLike, read_bytes

LIMIT_MB = 512
SUFFIXES = (".mps", ".lp", ".mps.gz", ".lp.gz")

# Two ways to say "maximise" that HiGHS reads as "minimise". The comment is PuLP's.
_MAXIMIZE = re.compile(rb"^(OBJSENSE[ \t]+MAX|\*SENSE:MAX)", re.IGNORECASE | re.MULTILINE)
_ROWS = re.compile(rb"^ROWS", re.IGNORECASE | re.MULTILINE)


def file_format(path: PathLike) -> tuple[str, str]:
    """The model's name, and ".mps" or ".lp"."""
    name = Path(path).name
    for suffix in SUFFIXES:
        if name.lower().endswith(suffix):
            return name[: -len(suffix)], suffix.removesuffix(".gz")
    raise InputError(f"{path}: a model file's name must end in one of {', '.join(SUFFIXES)}")


def read_problem(path: PathLike) -> Problem:
    name, suffix = file_format(path)
    content = read_bytes(path, LIMIT_MB).removeprefix(codecs.BOM_UTF8)
    try:
        highs = _parse(content, suffix)
        rows = _ROWS.search(content) if suffix == ".mps" else None
        declared = bool(rows and _MAXIMIZE.search(content, 0, rows.start()))
        return _to_problem(highs, name, declared)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        cause = f"{error.strerror} in {tempfile.gettempdir()}, where the parser needs a copy"
        raise OSError(error.errno, f"cannot read {path}: {cause}") from None


def _parse(content: bytes, suffix: str) -> highspy.Highs:
    highs = highspy.Highs()
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", 1e-12)
    with tempfile.TemporaryDirectory() as folder:
        copy, log = Path(folder, "model" + suffix), Path(folder, "log")
        copy.write_bytes(content)
        highs.setOptionValue("log_file", str(log))
        status = highs.readModel(str(copy))
        highs.setOptionValue("log_file", "")
        messages = log.read_text(errors="replace").replace(f"{copy}:", "line ")
    for kind, text in re.findall(r"^(ERROR|WARNING): +(.*(?:\n --> .*)?)", messages, re.MULTILINE):
        # A parser that skips part of the file would hand us another model.
        skipped = ("ignored" in text and "|value|" not in text) or "same name" in text
        if kind == "ERROR" or skipped:
            raise InputError(text.replace("\n -->", ", at").replace(str(copy), "the file"))
    if status == highspy.HighsStatus.kError or not highs.getNumCol():
        raise InputError("no model was found in the file")
    if highs.getHessianNumNz():
        raise InputError("the objective is quadratic; only linear models are supported")
    return highs


def _to_problem(highs: highspy.Highs, name: str, maximize: bool) -> Problem:
    lp, kind = highs.getLp(), highspy.HighsVarType
    every_column = lp.num_col_, np.arange(lp.num_col_, dtype=np.int32)
    _, _, cost, lower, upper, count = highs.getCols(*every_column)  # arrays; `lp` gives slow lists
    _, starts, rows, entries = highs.getColsEntries(*every_column)
    kinds = np.array(list(map(int, lp.integrality_)) or [int(kind.kContinuous)])
    shape = lp.num_row_, lp.num_col_
    return Problem.from_arrays(
        cost,
        csc_array((entries[:count], rows[:count], np.r_[starts, count].astype(np.int32)), shape),
        lp.row_lower_,
        lp.row_upper_,
        lower,
        upper,
        integer=np.isin(kinds, [int(kind.kInteger), int(kind.kSemiInteger)]),
        semi=np.isin(kinds, [int(kind.kSemiContinuous), int(kind.kSemiInteger)]),
        offset=lp.offset_,
        maximize=maximize or lp.sense_ == highspy.ObjSense.kMaximize,
        names=lp.col_names_ or None,
        row_names=lp.row_names_ or None,
        name=name,
    )
