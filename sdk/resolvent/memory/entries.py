"""The two kinds of file in a memory. Each is NumPy's npz, with JSON as its array `header`."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from resolvent.checkpoints import Arrays, matrix_arrays
from resolvent.memory.ledger import Ledger
from resolvent.problem import Problem
from resolvent.reuse.experience import Experience
from resolvent.storage import replacing

_VECTORS = ("cost", "row_lower", "row_upper", "lower", "upper", "integer", "semi")
_IN_HEADER = ("names", "row_names", "offset", "maximize", "name")


class DamagedError(Exception):
    """An entry cannot be read. The message says why."""


def write_state(path: Path, ledger: Ledger, experience: Experience) -> None:
    """Store all that a family has learned."""
    _write(path, ledger.model_dump_json(), experience.to_arrays())


def read_ledger(path: Path, limit: int) -> Ledger:
    """The ledger of a state, without its arrays."""
    with _opened(path, limit) as arrays:
        return Ledger.model_validate_json(arrays["header"].tobytes())


def read_experience(path: Path, limit: int) -> Experience:
    """The arrays of a state."""
    with _opened(path, limit) as arrays:
        return Experience.from_arrays({key: arrays[key] for key in arrays if key != "header"})


def write_model(path: Path, problem: Problem) -> None:
    """Store a model as the user gave it."""
    header = json.dumps({key: getattr(problem, key) for key in _IN_HEADER})
    _write(
        path,
        header,
        {key: getattr(problem, key) for key in _VECTORS} | matrix_arrays(problem.matrix),
    )


def model_size(problem: Problem) -> int:
    """About how many bytes `write_model` takes."""
    return 16 * problem.matrix.nnz + 64 * sum(problem.shape)


def read_model(path: Path, limit: int) -> Problem:
    """The inverse of `write_model`."""
    with _opened(path, limit) as arrays:
        header = json.loads(arrays["header"].tobytes())
        vectors = {key: arrays[key] for key in _VECTORS}
        shape = len(vectors["row_lower"]), len(vectors["cost"])
        matrix = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape)
        matrix.check_format()
        return Problem.from_arrays(matrix=matrix, **vectors, **{k: header[k] for k in _IN_HEADER})


def _write(path: Path, header: str, arrays: Arrays) -> None:
    with replacing(path) as draft:
        text = np.frombuffer(header.encode(), np.uint8)
        np.savez(draft, allow_pickle=False, header=text, **arrays)


@contextmanager
def _opened(path: Path, limit: int) -> Iterator[Mapping[str, Any]]:
    """Whatever goes wrong in here with the file's content is a DamagedError."""
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as arrays:
                assert arrays.zip is not None
                if sum(member.file_size for member in arrays.zip.infolist()) > limit:
                    raise ValueError("it is larger than the memory's limit")
                yield arrays
        except Exception as error:  # damage comes out of zipfile and NumPy as errors of any class
            raise DamagedError(str(error).partition("\n")[0]) from None
