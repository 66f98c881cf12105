"""An MPS file's sections, fixed or free.

HiGHS's and SCIP's readers each take some valid or damaged files for another model, without a
word. Checking a file for them costs more than reading it does.
"""

import re

from resolvent.errors import InputError
from resolvent.io.formats.mps_bounds import apply_bounds
from resolvent.io.formats.mps_matrix import read_matrix
from resolvent.io.formats.parsed import Parsed, masked, unsupported

_UNSUPPORTED = {
    **dict.fromkeys(["SOS", "SETS", "REFROW"], "SOS constraints"),
    **dict.fromkeys(["QUADOBJ", "QMATRIX", "QSECTION"], "a quadratic objective"),
    "QCMATRIX": "quadratic constraints",
    "CSECTION": "cones",
    "INDICATORS": "indicator constraints",
    "GENCONS": "general constraints",
    "PWLOBJ": "a piecewise-linear objective",
    "SCENARIOS": "several scenarios",
}
_SYNONYMS = {"OBJSENS": "OBJSENSE", "LAZYCONS": "ROWS", "USERCUTS": "ROWS"}
_NEEDED = ("ROWS", "COLUMNS", "ENDATA")
_TITLES = "|".join(
    [*_NEEDED, "RHS", "RANGES", "BOUNDS", "OBJSENSE", "OBJNAME", *_SYNONYMS, *_UNSUPPORTED]
)
# A title is alone on its line, or has one value, so a line of data may begin with any name.
_IS_TITLE = r"(?=\w+[ \t]*$|(?:OBJ|LAZY|Q|SCEN)\w+[ \t]+\S+[ \t]*$|CSECTION .*(?:QUAD|EXP|POW))"
_TITLE = re.compile(rf"\n(?![ \t]){_IS_TITLE}({_TITLES})\b", re.IGNORECASE | re.MULTILINE)
_INDENT = re.compile(rf"^[ \t]+{_IS_TITLE}(?=(?:{_TITLES})\b)", re.IGNORECASE | re.MULTILINE)
_NAME = re.compile(r"\s*(NAME\b.*)?\s*", re.IGNORECASE)
_COMMENT = re.compile(r"\n[ \t]*+\*.*")
_REMARK = re.compile(r"\$(?<=[ \t]\$)[ \t].*")  # at the end of a line, as GLPK writes it
_PULP_MAXIMIZES = re.compile(r"^\*SENSE:MAX", re.IGNORECASE | re.MULTILINE)
_SENSE = re.compile(r"(MIN|MAX)(IMI[SZ]E|IMUM)?", re.IGNORECASE)
_FIXED_LINE = re.compile(r" (..) (.{8})  (.{8})  (.{12})   (.{8})  (.{12})(?: .*)?")
_FIXED_WIDTH = 61


def parse_mps(text: str) -> Parsed:
    """The model in the text of an MPS file."""
    try:
        return _parse(text)
    except InputError:
        text, count = _INDENT.subn("", text)  # slow to look for, and rare
        if not count:
            raise
    return _parse(text)


def _parse(text: str) -> Parsed:
    heading, sections = _split(text)
    maximize = _is_maximized(heading, sections.pop("OBJSENSE", None))
    objective = masked(" ").join(sections.pop("OBJNAME").split()) if "OBJNAME" in sections else None
    try:
        parsed = _parse_free(sections, objective)
    except InputError:
        if not all(map(_is_fixed, sections.values())):
            raise
        parsed = _parse_free({title: _freed(body) for title, body in sections.items()}, objective)
        parsed.unmask_names()
    parsed.maximize = maximize
    return parsed


def _parse_free(sections: dict[str, str], objective: str | None) -> Parsed:
    parsed = read_matrix(sections, objective)
    apply_bounds(parsed, sections.get("BOUNDS", ""))
    return parsed


def _split(text: str) -> tuple[str, dict[str, str]]:
    """What precedes the first section, and the lines of each section without their comments."""
    heading, *parts = _TITLE.split("\n" + text)
    sections: dict[str, str] = {}
    for written, body in zip(map(str.upper, parts[::2]), parts[1::2], strict=True):
        title = _SYNONYMS.get(written, written)
        body = body.lstrip(" 123") if written == "LAZYCONS" else body  # how lazy Gurobi is to be
        body = _COMMENT.sub("", body) if "*" in body else body
        body = _REMARK.sub("", body) if "$" in body else body
        if title in _UNSUPPORTED and body.strip():
            raise unsupported(_UNSUPPORTED[title])
        if "ENDATA" in sections:
            raise InputError(f"{written} comes after ENDATA; a file holds one model")
        sections[title] = sections.get(title, "") + ("" if title == "ENDATA" else body)
    for needed in _NEEDED:
        if needed not in sections:
            raise InputError(f"it has no {needed} line, so it is cut short or is not an MPS file")
    if "'SOSORG'" in sections["COLUMNS"]:
        raise unsupported(_UNSUPPORTED["SOS"])
    return heading, sections


def _is_maximized(heading: str, sense: str | None) -> bool:
    """PuLP gives the sense in a comment. An unknown line in the heading might give it too."""
    if unknown := _NAME.sub("", _COMMENT.sub("", heading), count=1).split():
        raise InputError(f"expected NAME, OBJSENSE, OBJNAME or ROWS, not {unknown[0][:40]!r}")
    if sense is None:
        return bool(_PULP_MAXIMIZES.search(heading))
    if not _SENSE.fullmatch(sense := sense.strip()):
        raise InputError(f"OBJSENSE must be MIN or MAX, not {sense[:40]!r}")
    return sense.upper().startswith("MAX")


def _is_fixed(body: str) -> bool:
    """Whether every line has its fields in the columns that the fixed format gives them."""
    return all(_FIXED_LINE.fullmatch(line.ljust(_FIXED_WIDTH)) for line in body.split("\n"))


def _freed(body: str) -> str:
    """Fixed-format lines, whose names may hold spaces, in free format."""
    lines = (_FIXED_LINE.findall(line.ljust(_FIXED_WIDTH))[0] for line in body.split("\n"))
    return "\n".join(
        " ".join(field.strip().replace(" ", masked(" ")) for field in fields) for fields in lines
    )
