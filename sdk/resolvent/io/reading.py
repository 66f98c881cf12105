"""Reading MPS and LP files."""

import tempfile
from pathlib import Path

from resolvent.errors import InputError
from resolvent.io.formats.lp import parse_lp
from resolvent.io.formats.mps import parse_mps
from resolvent.io.formats.parsed import unmasked
from resolvent.problem import Problem
from resolvent.storage import PACKINGS, PathLike, plain_name, read_text

LIMIT_MB = 512
_PARSERS = {".mps": parse_mps, ".lp": parse_lp}
SUFFIXES = tuple(_PARSERS)


def file_format(path: PathLike, known: tuple[str, ...] = SUFFIXES) -> tuple[str, str]:
    """The model's name, and the suffix among `known` that says its format."""
    plain = Path(plain_name(path))
    if plain.suffix.lower() not in known:
        raise InputError(
            f"{path}: a model file's name must end in one of {', '.join(known)}, "
            f"which one of {', '.join(PACKINGS)} may follow"
        )
    return plain.stem, plain.suffix.lower()


def read_problem(path: PathLike) -> Problem:
    """The model in an MPS or LP file, packed or not."""
    name, suffix = file_format(path)
    text = _with_plain_spaces(read_text(path, LIMIT_MB))
    try:
        return Problem.from_arrays(**vars(_PARSERS[suffix](text)), name=name)
    except InputError as error:
        raise InputError(f"{path}: {unmasked(str(error))}") from None
    except OSError as error:
        cause = f"{error.strerror} in {tempfile.gettempdir()}, where the parser needs a copy"
        raise OSError(error.errno, f"cannot read {path}: {cause}") from None


def _with_plain_spaces(text: str) -> str:
    """Unix line ends, no unbreakable spaces, and no end-of-file mark from DOS."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\xa0", " ").removesuffix("\x1a")
