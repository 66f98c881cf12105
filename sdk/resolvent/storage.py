"""Reading files within a size limit, and writing them without risk to what is there."""

import io
import os
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from resolvent.errors import InputError

PathLike = str | os.PathLike[str]
MEGABYTE = 2**20
PACKINGS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip"}  # with fsspec's names
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def plain_name(path: PathLike) -> str:
    """The file's name without its packing suffix: day.mps for day.mps.bz2."""
    return Path(path).stem if _packing(path) else Path(path).name


def read_bytes(path: PathLike, limit_mb: int, unpack: bool = True) -> bytes:
    """A file's content, unpacked if its name ends in one of PACKINGS, of at most `limit_mb`."""
    try:
        with Path(path).open("rb") as stored:
            file = _unpacked(stored, path) if unpack and _packing(path) else stored
            content = _read_up_to(file, limit_mb * MEGABYTE)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each packing reports damage with errors of its own
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None
    if content is None:
        raise InputError(f"{path} is larger than the limit of {limit_mb} MB")
    return content


def read_text(path: PathLike, limit_mb: int) -> str:
    """A file's text, unpacked, from UTF-8, Windows-1252, or UTF-16 with its byte order mark."""
    from charset_normalizer import from_bytes  # only a command that reads text pays for this

    # The first encoding that fits is taken. A guess from a sample of the text goes wrong on
    # tables of numbers, so the sample is as small as can be, and may look like anything.
    match = from_bytes(
        read_bytes(path, limit_mb),
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{path} is not a text file in UTF-8, UTF-16 or Windows-1252")
    return str(match)


def write_bytes(path: PathLike, content: bytes) -> None:
    """Replace a file with this content, packed if its name ends in one of PACKINGS."""
    with replacing(path) as draft:
        draft.write_bytes(_packed(content, path) if _packing(path) else content)


def _packing(path: PathLike) -> str | None:
    return PACKINGS.get(Path(path).suffix.lower())


def _unpacked(stored: BinaryIO, path: PathLike) -> BinaryIO:
    from fsspec.compression import compr  # loads slowly

    member = {"filename": _only_member(stored, path)} if _packing(path) == "zip" else {}
    return compr[_packing(path)](stored, mode="rb", **member)


def _packed(content: bytes, path: PathLike) -> bytes:
    from fsspec.compression import compr

    packed = io.BytesIO()
    member = {"filename": plain_name(path), "compression": zipfile.ZIP_DEFLATED}
    options = member if _packing(path) == "zip" else {}
    with compr[_packing(path)](packed, mode="wb", **options) as file:
        file.write(content)
    return packed.getvalue()


def _only_member(stored: BinaryIO, path: PathLike) -> str:
    """The one file in a zip archive, beside its folders and the hidden files that macOS adds."""
    files = [name for name in zipfile.ZipFile(stored).namelist() if not name.endswith("/")]
    names = [name for name in files if not Path(name).name.startswith(".")]
    if len(names) != 1:
        held = f"{len(names)} files, such as {names[0]} and {names[1]}" if names else "no file"
        raise InputError(f"{path} holds {held}; a zip archive must hold just the file to read")
    return names[0]


def _read_up_to(file: BinaryIO, limit: int) -> bytes | None:
    """The content, or None if it is longer. Of a long file, little is held until that is known."""
    if not file.seekable():
        content = file.read(limit + 1)
        return content if len(content) <= limit else None
    head = file.read(limit // 32)
    if len(head) < limit // 32:
        return head
    for place in range(MEGABYTE, limit + 1, MEGABYTE):  # one long seek in a zip would hold much
        file.seek(place)
    if file.read(1):
        return None
    file.seek(0)
    return file.read()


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
