"""HiGHS's parser for LP text, held to reading all that it is given."""

import re
import tempfile
from pathlib import Path

import highspy
import numpy as np
from scipy.sparse import csc_array

from resolvent.errors import InputError
from resolvent.io.formats.parsed import Parsed, unsupported

SMALLEST_COEFFICIENT = 1e-12  # HiGHS drops what is no larger, whatever its options
_MAGNIFIED = 2.0**1000
_SMALL_NUMBER = re.compile(r"(?<![^\s+:-])(?:(?:\d+\.?|\.\d)\d*e-\d+|0*\.0{11}\d+)", re.I)
_MESSAGE = re.compile(r"^(ERROR|WARNING): +(.*(?:\n +--> .*)?)", re.MULTILINE)


def parse(text: str) -> Parsed:
    """The model in this text, which is in HiGHS's dialect."""
    highs, dropped_some = _read(text)
    lp = highs.getLp()
    columns = np.arange(lp.num_col_, dtype=np.int32)
    rows = np.arange(lp.num_row_, dtype=np.int32)
    _, _, cost, lower, upper, _ = highs.getCols(len(columns), columns)  # `lp` gives slow lists
    _, _, row_lower, row_upper, _ = highs.getRows(len(rows), rows)
    kinds = np.array(list(map(int, lp.integrality_)) or [0] * len(columns))  # HighsVarType's codes
    matrix = _matrix(highs)
    if dropped_some:
        matrix += _tiny_entries(text, matrix)
    return Parsed(
        cost,
        matrix,
        row_lower[: len(rows)],
        row_upper[: len(rows)],
        lower,
        upper,
        integer=kinds % 2 == 1,
        semi=kinds >= 2,
        offset=lp.offset_,
        maximize=lp.sense_ == highspy.ObjSense.kMaximize,
        names=lp.col_names_,
        row_names=lp.row_names_,
    )


def _read(text: str) -> tuple[highspy.Highs, bool]:
    """HiGHS with the model in it, and whether it has dropped tiny coefficients."""
    highs = highspy.Highs()
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("small_matrix_value", SMALLEST_COEFFICIENT)
    for option in ("large_matrix_value", "infinite_cost", "infinite_bound"):
        highs.setOptionValue(option, np.inf)  # a Problem checks these itself, and names the place
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "model.lp")
        log = Path(folder, "log")
        copy.write_bytes(text.encode())
        highs.setOptionValue("log_file", str(log))
        status = highs.readModel(str(copy))
        highs.setOptionValue("log_file", "")
        messages = log.read_text("utf-8", "replace").replace(f"{copy}:", "line ")
    for kind, message in _MESSAGE.findall(messages):
        if kind == "ERROR" or ("ignored" in message and "|value|" not in message):
            raise InputError(re.sub(r"\n +-->", ", at", message).replace(str(copy), "the file"))
    if status == highspy.HighsStatus.kError or not highs.getNumCol():
        raise InputError("no model was found in the file")
    if highs.getHessianNumNz():
        raise unsupported("a quadratic objective")
    return highs, "|value|" in messages


def _matrix(highs: highspy.Highs) -> csc_array:
    shape = highs.getNumRow(), highs.getNumCol()
    count = highs.getNumNz()
    _, starts, rows, entries = highs.getColsEntries(shape[1], np.arange(shape[1], dtype=np.int32))
    return csc_array((entries[:count], rows[:count], np.r_[starts, count].astype(np.int32)), shape)


def _tiny_entries(text: str, kept: csc_array) -> csc_array:
    """The coefficients that HiGHS dropped, from a second reading in which they are magnified."""

    def magnify(number: re.Match[str]) -> str:
        value = float(number[0])
        return repr(value * _MAGNIFIED) if value <= SMALLEST_COEFFICIENT else number[0]

    whole = _matrix(_read(_SMALL_NUMBER.sub(magnify, text))[0])
    return (whole - whole.multiply(kept != 0)) / _MAGNIFIED
