"""Remembers the parts of the last build, so that one whose inputs are the same is not made again.

An entry is named for a hash of its inputs and of the program, and lists its files with their hashes. So it never has to
be invalidated: whatever changed, or was left half done, simply finds no entry that fits.
"""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from paperfund.stores.columns import from_json, to_json

T = TypeVar("T")

CACHE_FOLDER = ".site-cache"

# A file's path in the site, and what it holds: whole, in pieces, or as the old site's file that is still right.
Content = tuple[str, str | bytes | Iterator[str] | Path]
Part = Generator[tuple[str, str], None, T]  # yields files, and returns what other pages need to know of them

_LIBRARIES = ("paperfund", "jinja2", "markupsafe", "pydantic", "numpy", "exchange-calendars")
_SOURCES = (".py", ".html", ".xml", ".toml")


@dataclass(frozen=True)
class _Files:
    hashes: dict[str, str]


@dataclass(frozen=True)
class Cache:
    folder: Path
    old_site: Path
    used: set[str] = field(default_factory=set)

    def within(self, subfolder: str) -> "Cache":
        """For a site that is inside this one."""
        return replace(self, old_site=self.old_site / subfolder)

    def part(
        self, inputs: object, kind: type[T], make: Callable[[], Part[T]], is_current: Callable[[T], bool] | None = None
    ) -> Generator[Content, None, T]:
        """The `repr` of `inputs` must cover all that `make` depends on, but for what `is_current` tests."""
        name = self._name(inputs, kind)
        if (entry := self._load(name, kind)) and (not is_current or is_current(entry[1])) and self._is_intact(entry[0]):
            yield from ((path, self.old_site / path) for path in entry[0].hashes)
            return entry[1]
        files, making = _Files({}), make()
        while True:
            try:
                path, text = next(making)
            except StopIteration as end:
                made: T = end.value
                self._store(name, files, made)
                return made
            content = text.encode()
            files.hashes[path] = _hash(content)
            yield path, content

    def value(self, inputs: object, kind: type[T], make: Callable[[], T]) -> T:
        """A part with no files."""
        name = self._name(inputs, kind)
        if entry := self._load(name, kind):
            return entry[1]
        made = make()
        self._store(name, _Files({}), made)
        return made

    def prune(self) -> None:
        """Removes the entries that this build did not ask for."""
        with suppress(OSError):
            for path in self.folder.glob("*.entry"):
                if path.name not in self.used:
                    path.unlink()

    def _name(self, inputs: object, kind: type) -> str:
        name = f"{_hash(repr((_program(), kind.__name__, inputs)).encode())}.entry"
        self.used.add(name)
        return name

    def _load(self, name: str, kind: type[T]) -> tuple[_Files, T] | None:
        with suppress(OSError, ValueError):
            checksum, _, body = (self.folder / name).read_bytes().partition(b"\n")
            if checksum.decode() == _hash(name.encode() + body):
                files, _, value = body.decode().partition("\n")
                return from_json(_Files, files), from_json(kind, value)
        return None

    def _store(self, name: str, files: _Files, value: object) -> None:
        with suppress(OSError):  # a fund that cannot be written to still gets its site
            if not (ignore := self.folder / ".gitignore").exists():
                self.folder.mkdir(exist_ok=True)
                ignore.write_text("*\n", encoding="utf-8")
            body = f"{to_json(files)}\n{to_json(value)}".encode()
            (self.folder / name).unlink(missing_ok=True)  # so that a link is never written through
            (self.folder / name).write_bytes(f"{_hash(name.encode() + body)}\n".encode() + body)

    def _is_intact(self, files: _Files) -> bool:
        with suppress(OSError):
            return all(self._holds(Path(path), expected) for path, expected in files.hashes.items())
        return False

    def _holds(self, path: Path, expected: str) -> bool:
        file, is_inside = self.old_site / path, not path.anchor and ".." not in path.parts
        return is_inside and not file.is_symlink() and _hash(file.read_bytes()) == expected


def _hash(content: bytes) -> str:
    return sha256(content).hexdigest()


@cache
def _program() -> str:
    """The code and templates themselves, since an edit or a new commit need not change the version."""
    package = Path(__file__).parents[1]
    sources = sorted(path for path in package.rglob("*") if path.suffix in _SOURCES)
    hashes = [_hash(path.read_bytes()) for path in sources]
    return _hash(repr((sys.version, [version(name) for name in _LIBRARIES], hashes)).encode())
