"""The exceptions that Resolvent raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A model, file or argument cannot be used. The message names the cause."""


class NoSolutionError(RuntimeError):
    """Values were asked of a solve that ended without any."""


# Commands and pages show these as a message. Any other exception is a bug.
EXPECTED_FAULTS = (InputError, NoSolutionError, OSError, MemoryError)


def explain(error: "ValidationError") -> str:
    """Each fault of a failed validation, as `field: what is wrong`."""
    faults = []
    for fault in error.errors()[:5]:
        field = ".".join(map(str, fault["loc"]))
        unknown = fault["type"] == "extra_forbidden"
        text = "unknown key" if unknown else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{field}: {text}" if field else text)
    return "; ".join(faults)


def in_words(error: Exception) -> str:
    """An expected fault's message, without Python's `[Errno 2]`."""
    if isinstance(error, MemoryError):
        return "the machine ran out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports that only an extra installs, and say how to install it if they fail."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'in Resolvent\'s source folder, run: pip install ".[{extra}]"'
        raise InputError(f"{purpose} needs {error.name}; {advice}") from None
