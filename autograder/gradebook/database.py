"""Opening gradebook.db, which holds nbgrader's tables and ours.

One file means that one transaction covers both, so a killed run never leaves them inconsistent.
"""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from autograder.gradebook.serialization import to_json
from autograder.output_directory import OutputDirectory
from l2s.errors import InputError
from l2s.fileio import write_atomically

FORMAT = 3
COURSE_ID = "l2s"  # in nbgrader's tables
LOCK_TIMEOUT_SECONDS = 60

Database = sqlite3.Connection


@contextmanager
def open_gradebook(directory: OutputDirectory, create: bool = False) -> Iterator[Database]:
    """Yield a connection in autocommit mode, after migrating a gradebook of an earlier format.

    Raises `InputError` if there is no gradebook and `create` is false, and `OSError` with a
    one-line cause if the machine fails, as with a full disk.
    """
    path = directory.gradebook
    if not create and not path.is_file():
        raise InputError(f"{directory.path} holds no grades. Name the --out of an l2s grade run.")
    try:
        if not path.exists():
            _create_gradebook(path)
        with closing(
            sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS, isolation_level=None)
        ) as db:
            if _read_format(db, path) != FORMAT:
                from autograder.gradebook.migration import migrate_gradebook

                with write_transaction(db):
                    # Another process may have migrated it meanwhile.
                    if (stored_format := _read_format(db, path)) != FORMAT:
                        migrate_gradebook(db, directory, stored_format)
                        set_setting(db, "format", FORMAT)
            yield db
    except sqlite3.OperationalError as error:
        free_megabytes = shutil.disk_usage(path.parent).free // 10**6
        raise OSError(
            f"{path} could not be updated: {error} ({free_megabytes:,} MB free). All that was "
            "saved is intact. Run the command again once the cause is removed."
        ) from error


def _read_format(db: Database, path: Path) -> int:
    try:
        has_settings = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'l2s_setting'")
        stored_format = get_setting(db, "format") if has_settings.fetchall() else None
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be read as a gradebook: {error}.") from error
    if stored_format is None:
        raise InputError(f"{path} is not a gradebook that l2s grade wrote.")
    if stored_format not in range(1, FORMAT + 1):
        raise InputError(
            f"{path} is in format {stored_format}, and this version of l2s-kit reads formats 1 to "
            f"{FORMAT}. Use the version that wrote it, or grade into a new directory with --out."
        )
    return stored_format


def _create_gradebook(path: Path) -> None:
    with (
        write_atomically(path) as temporary_path,
        closing(sqlite3.connect(temporary_path, isolation_level=None)) as db,
    ):
        db.execute("PRAGMA journal_mode = MEMORY")  # a killed run leaves no journal behind
        with write_transaction(db):
            execute_schema(db, "nbgrader_schema.sql")
            execute_schema(db, "record_schema.sql")
            execute_schema(db, "answer_schema.sql")
            db.execute("INSERT INTO course (id) VALUES (?)", (COURSE_ID,))
            set_setting(db, "format", FORMAT)


@contextmanager
def write_transaction(db: Database) -> Iterator[None]:
    """Hold the write lock for the block, and commit it unless it raises. Blocks may nest."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def set_setting(db: Database, name: str, value: object) -> None:
    db.execute("REPLACE INTO l2s_setting VALUES (?, ?)", (name, to_json(value)))


def get_setting(db: Database, name: str, default: object = None) -> Any:
    rows = db.execute("SELECT value FROM l2s_setting WHERE name = ?", (name,)).fetchall()
    return json.loads(rows[0][0]) if rows else default


def execute_schema(db: Database, file_name: str) -> None:
    """Execute an SQL file of this package. Unlike `executescript`, this commits nothing."""
    statement = ""
    for line in Path(__file__).with_name(file_name).read_text(encoding="utf-8").splitlines(True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
