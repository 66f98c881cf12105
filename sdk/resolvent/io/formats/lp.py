"""LP files, in the dialects that solvers and modelling libraries write.

HiGHS reads a copy in its own dialect, whose lines are where they were in the file.
"""

import re
from typing import NamedTuple

from resolvent.errors import InputError
from resolvent.io.formats.highs_reader import parse
from resolvent.io.formats.parsed import Parsed, masked, unmasked, unsupported

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_VALUE = rf"[-+]?[ \t]*(?:{_NUMBER}|(?i:inf(?:inity)?)\b)"
_LETTER = r"[^\s:+\-*^<>=\[\]]"  # of a name

_TITLES = {
    "objective": r"(?:min|max)(?:imi[sz]e|imum)?",
    "rows": r"subject[ \t]+to|such[ \t]+that|st|s\.t\.|st\."
    r"|lazy[ \t]+constraints(?:[ \t]+\d$)?|user[ \t]+cuts",
    "general_constraints": r"general[ \t]+constr\w*|gencons",
    "binary": r"bin|binary|binaries",
    "other": r"bounds?|gen|generals?|integers?|semi-continuous|semis?",
    "sos": r"sos",
    "piecewise": r"pwlobj|pwl",
    "scenario": r"scenario(?=[ \t]+\S+$)",
    "end": r"end",
}
_UNSUPPORTED = {
    "sos": "SOS constraints",
    "general_constraints": "general constraints",
    "piecewise": "piecewise-linear functions",
    "scenario": "several scenarios",
}
_ANY_TITLE = "|".join(f"(?P<{kind}>{title})" for kind, title in _TITLES.items())
_TITLE = re.compile(
    rf"\n[ \t]*+(?=[bgeilmpsu])(?:{_ANY_TITLE})(?!\S|[ \t]*:)", re.IGNORECASE | re.MULTILINE
)
_COMMENT = re.compile(r"\\(?:\*[^\\]*\*\\|.*)")
_BEFORE_A_TERM = re.compile(r"(?:[-+:][ \t]*|\d[ \t]+)\Z")
_GLPK_CONSTANT = re.compile(rf"\\\* constant term = (-?{_NUMBER}) \*\\")
_SUBSCRIPT = re.compile(r"\[(?<=[^\s:+\-*<>=]\[)[^\s\]]*\](?:[^\s\[\]+\-:<>=]*\])*")
_WRITTEN_BY_GUROBI = "\\ LP format - for model browsing"
# Gurobi sets every word apart, so its names may hold operators and begin with digits.
_GUROBI_NAME = re.compile(
    rf"(?<= )(?!{_VALUE}(?!\S))(?:\d|{_LETTER}+[-+*^<>=\[\]])\S*?(?=:?(?!\S))"
)
_TWO_SIDED = re.compile(
    rf"\n[ \t]*+(?:(?P<name>{_LETTER}++)[ \t]*:\s*+)?+(?P<side>(?>{_VALUE}))\s*+"
    r"(?P<sign><=?|>=?|=[<>])(?!\s*[-+]?[ \t]*[\d.]+[ \t]*\n)(?P<row>[^<>=:]+(?P<second>[<>=]+))"
)


class _Side(NamedTuple):
    """The first side of a row that has two."""

    row_name: str
    is_lower: bool
    value: float


def parse_lp(text: str) -> Parsed:
    """The model in the text of an LP file."""
    opening, sections = _split(_without_comments_or_odd_names(text))
    pieces = [opening]
    binary: set[str] = set()
    sides: dict[str, _Side] = {}
    for kind, title, body in sections:
        _refuse_unsupported(kind, body)
        if kind == "rows":
            pieces += ["\nsubject to", _one_sided(body, sides)]
        else:
            pieces += ["\n" if kind in _UNSUPPORTED else title, body]
        if kind == "binary":
            binary.update(body.split())
    plain = "".join(pieces).removeprefix("\n")
    parsed = parse(plain)
    for name in parsed.names:
        if name.startswith("(") and name.count("(") > name.count(")"):
            raise InputError(f'it has "{name}", but LP files have no brackets; multiply them out')
    parsed.make_binary([column for column, name in enumerate(parsed.names) if name in binary])
    _restore_sides(parsed, sides)
    if not plain.isascii():
        parsed.unmask_names()
    if constant := _GLPK_CONSTANT.search(text):
        parsed.offset += float(constant[1])
    return parsed


def _without_comments_or_odd_names(text: str) -> str:
    """The text after a line break, so that every line has one before it."""
    plain = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n" + text)
    if _WRITTEN_BY_GUROBI in text[:1000]:
        plain = _GUROBI_NAME.sub(lambda name: masked(name[0]), plain)
    return _SUBSCRIPT.sub(lambda subscript: masked(subscript[0]), plain)


def _split(text: str) -> tuple[str, list[tuple[str, str, str]]]:
    """What precedes the first section, and the kind, title and body of each section."""
    titles = list(_TITLE.finditer(text))
    if variables := _variables_among(titles[1:-1], text):
        # Any such word that follows something on its line, be it an indent, is the variable.
        words = "|".join(map(re.escape, variables))
        variable = re.compile(rf"(?<=[^\n])(?<!{_LETTER})(?:{words})(?!{_LETTER})")
        start = titles[0].end()
        end = titles[-1].start()
        text = text[:start] + variable.sub(lambda v: masked(v[0]), text[start:end]) + text[end:]
        titles = list(_TITLE.finditer(text))
    if not titles:
        raise InputError("it has no Minimize or Maximize line, so it is not an LP file")
    ends = [*(title.start() for title in titles[1:]), len(text)]
    return text[: titles[0].start()], [
        (title.lastgroup or "", title[0], text[title.end() : end])
        for title, end in zip(titles, ends, strict=True)
    ]


def _variables_among(titles: list[re.Match[str]], text: str) -> set[str]:
    """The words such as `bin` or `end` that begin a line, but are terms of some expression."""
    variables = {word for word in {title[0].strip() for title in titles} if _is_a_term(word, text)}
    for title in titles:
        word = title[0].removeprefix("\n")
        heads_indented_lines = text.startswith(("\n ", "\n\t"), title.end())
        if word in variables and not heads_indented_lines:
            line = text.count("\n", 0, title.end())
            raise InputError(f"{word} at line {line} may be a section or a variable; rename it")
    return variables


def _is_a_term(word: str, text: str) -> bool:
    word = re.escape(word)
    uses = re.finditer(rf"{word}(?<=[-+: \t]{word})(?!{_LETTER}|[ \t]*:)", text)
    return any(_BEFORE_A_TERM.search(text, max(0, use.start() - 40), use.start()) for use in uses)


def _refuse_unsupported(kind: str, body: str) -> None:
    if kind in _UNSUPPORTED and body.strip():
        raise unsupported(_UNSUPPORTED[kind])
    if kind == "objective" and unmasked(body[:20]).lower().split()[:1] == ["multi-objectives"]:
        raise unsupported("several objectives")
    if kind == "rows" and "->" in body:
        raise unsupported("indicator constraints")
    if kind == "rows" and "[" in body and re.search(r"\[[^\]]*[*^]", body):
        raise unsupported("quadratic constraints")


def _one_sided(rows: str, sides: dict[str, _Side]) -> str:
    """Take the first side off each row such as `1 <= x + y <= 2`, and note it in `sides`."""

    def take_side(found: re.Match[str]) -> str:
        is_lower = "<" in found["sign"]
        if ("<" if is_lower else ">") not in found["second"]:
            return found[0]  # for HiGHS to refuse
        label = masked(f"two sides {len(sides)}")
        side = float("".join(found["side"].split()))
        sides[label] = _Side(found["name"] or "", is_lower, side)
        line_breaks = "\n" * found[0].count("\n", 0, found.start("row") - found.start())
        return f"{line_breaks} {label}: {found['row']}"

    return _TWO_SIDED.sub(take_side, "\n" + rows)[1:]


def _restore_sides(parsed: Parsed, sides: dict[str, _Side]) -> None:
    for row, label in enumerate(parsed.row_names if sides else []):
        if side := sides.get(label):
            parsed.row_names[row] = side.row_name or f"HiGHS_R{row}"  # as it names any other
            (parsed.row_lower if side.is_lower else parsed.row_upper)[row] = side.value
