"""Ways to break a file or a disk, for the tests of the SDK and of the apps."""

import resource
from contextlib import contextmanager

from hypothesis import strategies as st


@contextmanager
def full_disk(room=20):
    """The kernel refuses to let any file grow past `room` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


_SCRAPS = [
    *(bytes([byte]) for byte in b'\0\n\t "#,-./019:;=[e{\xff'),
    *(b"", b"nan", b"-1", b"1e999", b"9" * 30, b"null", b"24:00", b"+99", "é".encode()),
]


@st.composite
def damaged(draw, content):
    """The content with up to three stretches replaced by scraps, and at times cut short."""
    random = draw(st.randoms(use_true_random=True))  # seeded, and even over the whole file
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(content) + 1)
        scrap = random.choice(_SCRAPS)
        content = content[:at] + scrap + content[at + random.choice([len(scrap), 0, 1, 9]) :]
    return content[: random.randrange(len(content) + 1)] if random.random() < 0.15 else content
