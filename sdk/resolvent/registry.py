"""Named things that load on first use, and to which other packages may add."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, TypeVar

from resolvent.errors import InputError

Entry = TypeVar("Entry")
Registrations = dict[str, dict[str, Any]]

_registered: Registrations = {}  # by group and name: what this process's code has added


class Registry(Mapping[str, Entry]):
    """Each entry is an object of the type `kind`, or its location as "module:name".

    Entries are built in, come from the entry-point group `group`, or are registered in code.
    """

    def __init__(
        self,
        noun: str,
        group: str,
        kind: type,
        built_in: Mapping[str, Entry | str],
        declared: Callable[[], Iterable[Mapping[str, Entry | str]]] = tuple,
    ) -> None:
        self._noun = noun
        self._group = group
        self._kind = kind
        self._built_in = built_in
        self._declared = declared  # by the entries of another registry

    def register(self, name: str, entry: Entry | str) -> None:
        """Add an entry, for this process and its workers. A built-in name cannot be taken."""
        if self.is_built_in(name):
            raise InputError(f"{name!r} is a built-in {self._noun}; choose another name")
        checked = entry if isinstance(entry, str) else self._checked(name, entry)
        _registered.setdefault(self._group, {})[name] = checked

    def is_built_in(self, name: str) -> bool:
        """Whether the entry comes with the SDK."""
        return name in self._built_in

    def find(self, name: str) -> Entry:
        """The entry of a name that a user gave."""
        if name not in self:
            raise InputError(f"unknown {self._noun} {name!r}; choose from {', '.join(self)}")
        return self[name]

    def name_of(self, kind: type) -> str | None:
        """The name under which a class stands here, found without loading any other."""
        known_as = (kind, f"{kind.__module__}:{kind.__qualname__}")
        return next((name for name in self if self._unloaded(name) in known_as), None)

    def __getitem__(self, name: str) -> Entry:
        entry = self._unloaded(name)
        return self._checked(name, resolve_name(entry)) if isinstance(entry, str) else entry

    def __contains__(self, name: object) -> bool:
        return any(name in source for source in self._sources())

    def __iter__(self) -> Iterator[str]:
        seen: set[str] = set()
        for source in self._sources():
            yield from (name for name in source if name not in seen)
            seen.update(source)

    def __len__(self) -> int:
        return len([*self.__iter__()])

    def __repr__(self) -> str:
        return f"<{self._noun} registry: {', '.join(self)}>"

    def _checked(self, name: str, entry: Any) -> Any:
        if not isinstance(entry, self._kind):
            wanted = "a class" if self._kind is type else f"an instance of {self._kind.__name__}"
            raise InputError(f"the {self._noun} {name!r} must be {wanted}, not {entry!r}")
        return entry

    def _unloaded(self, name: str) -> Any:
        for source in self._sources():
            if name in source:
                return source[name]
        raise KeyError(name)

    def _sources(self) -> Iterator[Mapping[str, Any]]:
        """Entry points come last, since listing them takes many milliseconds."""
        yield self._built_in
        yield _registered.get(self._group, {})
        yield from self._declared()
        yield self._installed

    @cached_property
    def _installed(self) -> Mapping[str, str]:
        from importlib.metadata import entry_points  # slow to load

        return {entry.name: entry.value for entry in entry_points(group=self._group)}


def registrations() -> Registrations:
    """All that was registered in code, to hand to a worker."""
    return _registered


def adopt(theirs: Registrations) -> None:
    """Take on the registrations of the process that this worker serves."""
    for group, entries in theirs.items():
        _registered.setdefault(group, {}).update(entries)
