"""The append-only record: appending facts, and loading them by kind or by submitter."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from autograder.gradebook.database import Database
from autograder.gradebook.serialization import deserialize_object, to_json
from autograder.grades import facts
from l2s.answers.cells import Cell

Fact = TypeVar("Fact")

# The stored name of each kind of fact.
FACT_KINDS: dict[type, str] = {
    facts.Submitter: "submitter",
    facts.RecordedAttempt: "attempt",
    facts.Receipt: "receipt",
    facts.GivenInput: "input",
    facts.Mark: "mark",
    facts.PenaltyOverride: "penalty",
    facts.ReviewFlag: "flag",
    facts.Removal: "removal",
    facts.Extension: "extension",
    facts.GroupMembership: "group",
    facts.RosterFile: "roster",
    facts.GradingPolicy: "policy",
}
FACT_TYPES = {kind: fact_type for fact_type, kind in FACT_KINDS.items()}


def append_fact(db: Database, fact: object, subject: str = "") -> int:
    """Append `fact` about `subject`, and return its id."""
    time = datetime.now().isoformat(" ", "seconds")
    cursor = db.execute(
        "INSERT INTO l2s_fact (time, kind, subject, value) VALUES (?, ?, ?, ?)",
        (time, FACT_KINDS[type(fact)], subject, to_json(fact)),
    )
    assert cursor.lastrowid
    return cursor.lastrowid


def load_facts(db: Database, fact_type: type[Fact], subject: str | None = None) -> list[Fact]:
    """Return the facts of one type, oldest first: all of them, or those about `subject`."""
    if subject is None:
        return _select_facts(db, "kind = ?", FACT_KINDS[fact_type])
    return _select_facts(db, "kind = ? AND subject = ?", FACT_KINDS[fact_type], subject)


def register_input(db: Database, *content: object) -> bool:
    """Record that a download or a table with `content` was given. Return whether it is new."""
    digest = hashlib.sha256(to_json(content).encode()).hexdigest()
    is_new = not load_facts(db, facts.GivenInput, digest)
    if is_new:
        append_fact(db, facts.GivenInput(), digest)
    return is_new


def load_fact(db: Database, fact_id: int) -> Any:
    return _select_facts(db, "id = ?", fact_id)[0]


def load_submitter_facts(db: Database, submitter_ids: Iterable[str]) -> list[Any]:
    """Return the facts about these submitters, oldest first, without attempts that are void."""
    condition = """subject IN (SELECT value FROM json_each(?))
        AND +kind IN ('attempt', 'receipt', 'mark', 'penalty', 'flag')
        AND NOT (kind = 'attempt' AND EXISTS (SELECT 1 FROM l2s_fact
                 WHERE kind = 'removal' AND subject = fact.subject AND id > fact.id))"""
    return _select_facts(db, condition, json.dumps(list(submitter_ids)))


def load_attempts(db: Database, submitter_id: str) -> list[facts.RecordedAttempt]:
    submitter_facts = load_submitter_facts(db, [submitter_id])
    return [fact for fact in submitter_facts if isinstance(fact, facts.RecordedAttempt)]


def load_extensions(db: Database, student_keys: Iterable[str]) -> list[facts.Extension]:
    condition = "kind = 'extension' AND subject IN (SELECT value FROM json_each(?))"
    return _select_facts(db, condition, json.dumps(list(student_keys)))


def load_submitters(db: Database) -> dict[str, facts.Submitter]:
    """Return the latest description of each submitter who has not been removed, by id."""
    rows = db.execute(
        """SELECT max(id), time, kind, value FROM l2s_fact WHERE kind IN ('submitter', 'removal')
           GROUP BY subject ORDER BY subject"""
    )
    latest = (_deserialize_fact(*row) for row in rows.fetchall())
    return {fact.id: fact for fact in latest if isinstance(fact, facts.Submitter)}


def load_policy(db: Database) -> facts.GradingPolicy:
    policy_id = get_policy_id(db)
    return load_fact(db, policy_id) if policy_id else facts.GradingPolicy()


def get_policy_id(db: Database) -> int | None:
    query = "SELECT max(id) FROM l2s_fact WHERE kind = 'policy' AND subject = ''"
    return db.execute(query).fetchall()[0][0]


def get_last_fact_id(db: Database) -> int:
    return db.execute("SELECT coalesce(max(id), 0) FROM l2s_fact").fetchall()[0][0]


class Blob(NamedTuple):
    digest: str
    compressed: bytes


def pack_blob(content: bytes) -> Blob:
    return Blob(hashlib.sha256(content).hexdigest(), zlib.compress(content, level=1))


def store_blob(db: Database, blob: Blob) -> str:
    """Store `blob` unless it is present, and return its digest."""
    db.execute("INSERT OR IGNORE INTO l2s_blob VALUES (?, ?)", blob)
    return blob.digest


def load_blob(db: Database, digest: str) -> bytes:
    rows = db.execute("SELECT content FROM l2s_blob WHERE digest = ?", (digest,)).fetchall()
    return zlib.decompress(rows[0][0])


def pack_cells(cells: Iterable[Cell]) -> Blob:
    return pack_blob(to_json(list(cells)).encode())


def load_cells(db: Database, digest: str) -> list[Cell]:
    return parse_cells(load_blob(db, digest))


def parse_cells(content: bytes) -> list[Cell]:
    return [deserialize_object(Cell, stored) for stored in json.loads(content)]


def filter_facts(mixed_facts: Iterable[object], fact_type: type[Fact]) -> Iterator[Fact]:
    return (fact for fact in mixed_facts if isinstance(fact, fact_type))


def _select_facts(db: Database, condition: str, *parameters: object) -> list[Any]:
    query = f"SELECT id, time, kind, value FROM l2s_fact AS fact WHERE {condition} ORDER BY id"
    return [_deserialize_fact(*row) for row in db.execute(query, parameters).fetchall()]


def _deserialize_fact(fact_id: int, time: str, kind: str, value: str) -> Any:
    fact_type = FACT_TYPES[kind]
    columns: dict[type, dict[str, object]] = {
        facts.RecordedAttempt: {"id": fact_id},
        facts.Receipt: {"id": fact_id},
        facts.Mark: {"id": fact_id, "time": datetime.fromisoformat(time)},
    }
    return deserialize_object(fact_type, json.loads(value), **columns.get(fact_type, {}))
