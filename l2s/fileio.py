"""Reading text, atomic writes and file hashes."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from l2s.errors import InputError


def read_text(path: Path, newline: str | None = None) -> str:
    """Return the UTF-8 text of `path`. Raise `InputError` if it cannot be read or decoded."""
    try:
        with path.open(encoding="utf-8-sig", newline=newline) as file:
            return file.read()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block succeeds, and is removed if not."""
    temporary_path = path.with_name(f".{path.name}.tmp")
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path.unlink(missing_ok=True)  # left by a killed process
    try:
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_if_changed(path: Path, text: str) -> None:
    """Atomically write `text` as UTF-8, unless `path` already has that content."""
    content = text.encode(errors="replace")
    if not path.is_file() or path.read_bytes() != content:
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(content)


def hash_file(path: Path) -> str:
    """Return the SHA-256 of the file's content, in hexadecimal."""
    return hashlib.sha256(path.read_bytes()).hexdigest()
