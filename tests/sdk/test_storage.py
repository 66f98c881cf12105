"""Bytes to text and unpacking, which every reader shares."""

import bz2
import gzip
import io
import lzma
import random
import tracemalloc
import zipfile

import pytest

import resolvent as rv
from resolvent.storage import plain_name, read_bytes, read_text
from support import ROOT


def zipped(members):
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stored.getvalue()


PACK = {
    "": bytes,
    ".gz": gzip.compress,
    ".BZ2": bz2.compress,
    ".xz": lambda content: lzma.compress(content, preset=0),
    ".zip": lambda content: zipped({"a.csv": content}),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_comes_back_as_it_was_saved(tmp_path, encoding):
    rng = random.Random(0)
    scraps = [*"éÉàüßøñ€°³–’\t\n;,#*\\\x1a", "Débit", "m³/s", "€/MWh", "1,5", "coding: cp1252"]  # noqa: RUF001
    for _ in range(300):
        text = " ".join(rng.choices(scraps, k=rng.randint(0, 6)))
        text = rng.choice(["", "1;2\r\n" * 900]) + text
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a", 1) == text


@pytest.mark.parametrize(
    "content", [b"\x89PNG\r\n\x1a\n\0\0", gzip.compress(b"1", mtime=0), b"\x81\x8d"]
)
def test_a_binary_file_is_not_text(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(rv.InputError, match=r"a\.csv is not a text file"):
        read_text(tmp_path / "a.csv", 1)


@pytest.mark.parametrize("suffix", PACK)
@pytest.mark.parametrize("size", [0, 10, 2**15, 2**20])
def test_a_packed_file_gives_its_content(tmp_path, suffix, size):
    path = tmp_path / f"a[1].csv{suffix}"
    content = (b"0123456" * size)[:size]
    path.write_bytes(PACK[suffix](content))
    assert read_bytes(path, 1) == content
    assert plain_name(path) == "a[1].csv"


@pytest.mark.parametrize("suffix", list(PACK)[1:])
def test_a_damaged_packing_is_refused(tmp_path, suffix):
    path = tmp_path / f"a.csv{suffix}"
    packed = PACK[suffix](bytes(range(256)))
    for content in (packed[:-9], packed[:60] + b"damage" + packed[66:], b"not packed"):
        path.write_bytes(content)
        with pytest.raises(rv.InputError, match=r"cannot read .*a\.csv"):
            read_bytes(path, 1)


@pytest.mark.parametrize("suffix", PACK)
def test_a_file_past_the_limit_is_refused_and_never_held(tmp_path, suffix):
    path = tmp_path / f"a.csv{suffix}"
    path.write_bytes(PACK[suffix](b" " * (2**25 + 1)))
    tracemalloc.start()
    try:
        with pytest.raises(rv.InputError, match="limit of 32 MB"):
            read_bytes(path, 32)
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


def test_a_zip_archive_must_hold_one_file(tmp_path):
    path = tmp_path / "a.zip"
    from_a_mac = {"data/": "", "__MACOSX/data/._a.csv": "?", ".DS_Store": "?", "data/a.csv": "1"}
    path.write_bytes(zipped(from_a_mac))
    assert read_text(path, 1) == "1"
    for members, message in [({}, "no file"), ({"a": "1", "b": "2"}, "2 files, such as a and b")]:
        path.write_bytes(zipped(members))
        with pytest.raises(rv.InputError, match=message):
            read_text(path, 1)


@pytest.mark.slow
def test_a_policy_may_be_named_as_the_zip_archive_that_it_is(tmp_path):
    stored = ROOT / "tests" / "stored" / "version_3.policy"
    (tmp_path / "a.zip").write_bytes(stored.read_bytes())
    assert rv.Policy.load(tmp_path / "a.zip").settings == rv.Policy.load(stored).settings
