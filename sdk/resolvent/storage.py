"""Reading files within a size limit, and writing them without risk to what is there."""

import gzip
import os
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from resolvent.errors import InputError

PathLike = str | os.PathLike[str]
MEGABYTE = 2**20


def read_bytes(path: PathLike, limit_mb: int) -> bytes:
    """A file's content, unpacked if its name ends in .gz."""
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    chunks: list[bytes] = []
    too_large = InputError(f"{path} is larger than the limit of {limit_mb} MB")
    try:
        with opener(path, "rb") as file:
            if file.seekable():  # then one past the limit is refused without being held in memory
                file.seek(limit_mb * MEGABYTE)
                if file.read(1):
                    raise too_large
                file.seek(0)
            while chunk := file.read(MEGABYTE):
                if len(chunks) == limit_mb:
                    raise too_large
                chunks.append(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None
    return b"".join(chunks)


def read_text(path: PathLike, limit_mb: int) -> str:
    try:
        return read_bytes(path, limit_mb).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only once it is whole."""
    target = Path(path).resolve()
    check_output(target)
    draft = target.with_name(f".{uuid.uuid4().hex[:8]}.{target.name}")
    try:
        draft.touch()
        if target.exists():
            draft.chmod(target.stat().st_mode)
        yield draft
        draft.replace(target)
    except OSError as error:  # which names the draft, or for a full disk no file at all
        message = f"cannot write {path}: {error.strerror or error}"
        raise OSError(*filter(None, [error.errno, message])) from None
    finally:
        draft.unlink(missing_ok=True)


def check_output(path: PathLike | None, *inputs: PathLike | None) -> None:
    """Refuse, before any long work, an output that cannot be written or would replace an input."""
    if path is None:
        return
    target = Path(path)
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {target.parent} is read-only")
    if not target.exists():
        return
    if not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    if any(source and Path(source).exists() and target.samefile(source) for source in inputs):
        raise InputError(f"{path} is also an input; choose another name for the output")


def check_format(path: PathLike, header: object, name: str, version: int) -> None:
    """Refuse a JSON document of another format, or from a later release."""
    if not isinstance(header, dict) or header.get("format") != name:
        raise InputError(f"{path} is not a {name} file")
    if not (isinstance(header.get("version"), int) and header["version"] >= 1):
        raise InputError(f"{path} is damaged: it has no format version")
    if header["version"] > version:
        raise InputError(
            f"{path} has format version {header['version']}, but this release reads up to "
            f"version {version}; upgrade Resolvent"
        )
