"""Finished work, kept on disk so that an interrupted run resumes from it."""

import contextlib
import hashlib
import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import numpy.typing as npt
import platformdirs
from scipy.sparse import csr_array

from resolvent.storage import PathLike, replacing

Arrays = dict[str, npt.NDArray[Any]]


class Digest(str):
    """A name made from content. `earlier` is what release 0.4.0 called the same content."""

    earlier: str

    def __new__(cls, name: str, earlier: str | None = None) -> Self:
        self = super().__new__(cls, name)
        self.earlier = earlier or name
        return self


def digest(*parts: object, data: bytes = b"", prefix: str = "") -> Digest:
    """A short key that follows from the `repr` of these parts."""
    earlier = repr(_by_earlier_names(parts)).replace("(SolveOptions(", "(Terms(")
    hashes = (hashlib.sha256(text.encode() + data).hexdigest() for text in (repr(parts), earlier))
    return Digest(*(prefix + full[:32] for full in hashes))


def _by_earlier_names(part: object) -> object:
    if type(part) is tuple or type(part) is list:
        return type(part)(map(_by_earlier_names, part))
    return part.earlier if isinstance(part, Digest) else part


def _migrated(folder: Path, name: str, suffix: str = "") -> Path:
    """The path for a name, to which anything that lies under its earlier name is moved first."""
    path = folder / f"{name}{suffix}"
    if isinstance(name, Digest) and not path.exists():
        with contextlib.suppress(FileNotFoundError):
            (folder / f"{name.earlier}{suffix}").rename(path)
    return path


def matrix_arrays(matrix: csr_array) -> Arrays:
    """A sparse matrix's three arrays, by name, to be stored."""
    return {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}


def graph_matrix(arrays: Arrays) -> csr_array:
    """From `matrix_arrays`, stored beside the features of the "rows" and the "columns"."""
    shape = len(arrays["rows"]), len(arrays["columns"])
    return csr_array((arrays["data"].astype("f4"), arrays["indices"], arrays["indptr"]), shape)


class Store:
    """One run's checkpoints: the folder `run`, in `parent` or else in the user's cache folder."""

    def __init__(self, parent: PathLike | None, run: str) -> None:
        self._folder = _migrated(Path(parent or platformdirs.user_cache_path("resolvent")), run)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def get(self, key: str) -> Arrays | None:
        """The arrays under this key, or None if they are missing or damaged."""
        with (
            contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile),
            _migrated(self._folder, key, ".npz").open("rb") as file,
        ):
            return dict(np.load(file))
        return None

    def put(self, key: str, arrays: Arrays) -> None:
        """Store the arrays under this key, whole or not at all."""
        self._folder.mkdir(mode=0o700, exist_ok=True)  # a twin run may have finished and left
        with replacing(self._folder / f"{key}.npz") as draft:
            np.savez(draft, allow_pickle=False, **arrays)

    def discard(self, keys: Iterable[str]) -> None:
        """Delete the checkpoints under these keys, where there are any."""
        for key in keys:
            (self._folder / f"{key}.npz").unlink(missing_ok=True)

    def remove(self) -> None:
        """Delete the run's folder, with all that it holds."""
        shutil.rmtree(self._folder, ignore_errors=True)
