"""Reading graphical models and their evidence, in the formats of the UAI competitions."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from resolvent.arrays import Floats
from resolvent.errors import InputError
from resolvent.io.mpe import GraphicalModel
from resolvent.problem import Problem
from resolvent.storage import PACKINGS, PathLike, plain_name, read_text

LIMIT_MB = 32
LIMIT_TERMS = 5_000_000  # states, and table entries once for each variable of their factor
MODEL_SUFFIX = ".uai"
EVIDENCE_SUFFIX = ".evid"

_COMMENT = re.compile(r"#[^\r\n]*")


def read_uai(path: PathLike, evidence: PathLike | Mapping[int, int] | None = None) -> Problem:
    """The query for the most probable states of a MARKOV or BAYES model, given the evidence.

    `evidence` is a file, or the states by variable. By default it is the file `model.uai.evid`
    if that lies beside the model; `{}` asks for none. The objective is a natural log.
    """
    name = re.sub(r"(?i)\.uai$", "", plain_name(path))
    model = _read_model(path)
    if evidence is None:
        evidence = default_evidence(path) or {}
    if isinstance(evidence, Mapping):
        return model.query(evidence, name)
    observed = _read_evidence(evidence)
    try:
        return model.query(observed, name)
    except InputError as error:
        raise InputError(f"{evidence}: {error}") from None


def default_evidence(model: PathLike) -> Path | None:
    """The evidence that a model is read with unless other is given: water.uai.evid."""
    return _packed_or_not(Path(model).parent / (plain_name(model) + EVIDENCE_SUFFIX))


def model_of(evidence: PathLike) -> Path:
    """The model that an evidence file is named after: water.uai for water.17.evid."""
    stem = Path(evidence)
    while stem.suffix:
        stem = stem.with_suffix("")
        if model := _packed_or_not(stem.with_name(stem.name + MODEL_SUFFIX)):
            return model
    raise InputError(f"{evidence} is evidence, but its model {stem.name}.uai is not beside it")


def _packed_or_not(path: Path) -> Path | None:
    named = (path.with_name(path.name + packing) for packing in ("", *PACKINGS))
    return next(filter(Path.exists, named), None)


class _Numbers:
    """A file's numbers, taken in order. Line breaks mean nothing."""

    def __init__(self, path: PathLike, text: str) -> None:
        self.path = path
        self.text = text
        self.taken = 0
        words = text.split()
        self.values = np.fromiter(map(_number, words), float, len(words))
        is_valid = (self.values >= 0) & (self.values < np.inf)
        self._first_bad = int(np.r_[is_valid, False].argmin())

    @property
    def left(self) -> int:
        return len(self.values) - self.taken

    def take(self, count: int, what: str) -> Floats:
        if count > self.left:
            raise InputError(f"{self.path} is cut short: it ends before the end of {what}")
        self.taken += count
        if self.taken > self._first_bad:
            raise self._fault(self._first_bad, f"a number, zero or more, for {what}")
        return self.values[self.taken - count : self.taken]

    def whole(self, count: int, what: str, low: int = 0, high: int = LIMIT_TERMS) -> list[int]:
        values = self.take(count, what).tolist()
        for index, value in enumerate(values, self.taken - count):
            if not (low <= value <= high and value.is_integer()):
                expected = low if low == high else f"a whole number from {low} to {high}"
                raise self._fault(index, f"{expected} for {what}")
        return list(map(int, values))

    def end(self) -> None:
        if self.left:
            raise self._fault(self.taken, "the end of the file")

    def _fault(self, index: int, expected: str) -> InputError:
        rest = self.text.split(maxsplit=index)[-1]
        line = len(self.text[: len(self.text) - len(rest) + 1].splitlines())
        found = rest.split(maxsplit=1)[0][:40]
        return InputError(f"{self.path}, line {line}: expected {expected}, not {found!r}")


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan  # refused when it is taken, by when we know what it should have been


def _read_model(path: PathLike) -> GraphicalModel:
    text = _COMMENT.sub("", read_text(path, LIMIT_MB))
    kind = re.match(r"(?i)\s*(MARKOV|BAYES)\b", text)
    if not kind:
        raise InputError(f"{path} is not a UAI model: it must begin with MARKOV or BAYES")
    numbers = _Numbers(path, text.replace(kind[1], "", 1))
    [variables] = numbers.whole(1, "the number of variables", low=1)
    states = numbers.whole(variables, "the numbers of states", low=1)
    terms = float(sum(states))
    scopes = []
    sizes = []
    [factors] = numbers.whole(1, "the number of factors")
    for factor in range(factors):
        [arity] = numbers.whole(1, f"the number of variables of factor {factor}", high=variables)
        scope = numbers.whole(arity, f"the variables of factor {factor}", high=variables - 1)
        if len(set(scope)) < arity:
            raise InputError(f"{path}: factor {factor} names one of its variables twice")
        scopes.append(scope)
        sizes.append(math.prod(float(states[variable]) for variable in scope))
        terms += arity * sizes[-1]
    if terms > LIMIT_TERMS:
        raise InputError(f"{path} has {terms:.3g} terms, more than the limit of {LIMIT_TERMS:,}")
    tables = []
    for factor, size in enumerate(map(int, sizes)):
        numbers.whole(1, f"the size of the table of factor {factor}", size, size)
        tables.append(numbers.take(size, f"the table of factor {factor}"))
    numbers.end()
    return GraphicalModel(np.array(states), scopes, tables)


def _read_evidence(path: PathLike) -> dict[int, int]:
    """`count variable state ...`, which the older layout precedes with its number of queries."""
    text = _COMMENT.sub("", read_text(path, LIMIT_MB))
    lines = [words for words in map(str.split, text.splitlines()) if words]
    if not lines:
        raise InputError(f"{path} is empty; a file that observes nothing holds the number 0")
    counts_its_lines = lines[0] == [str(len(lines) - 1)]
    has_a_query_a_line = counts_its_lines and all(len(words) % 2 for words in lines)
    if has_a_query_a_line and len(lines) > 2:
        raise InputError(f"{path} holds {len(lines) - 1} queries; give each its own file")
    numbers = _Numbers(path, text)
    if numbers.left % 2 == 0 and numbers.values[0] == 1:
        numbers.take(1, "the number of queries")
    [count] = numbers.whole(1, "the number of observed variables")
    pairs = numbers.whole(2 * count, f"its {count} observations")
    numbers.end()
    observed: dict[int, int] = {}
    for variable, state in zip(pairs[::2], pairs[1::2], strict=True):
        if observed.setdefault(variable, state) != state:
            raise InputError(f"{path} gives variable {variable} two different states")
    return observed
