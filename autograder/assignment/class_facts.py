"""Recording the roster, the groups, the extensions and the submission times of a run.

A table that was given before changes nothing, because an old copy of a file cannot be told from a
new file with the same content. The run says so, and `--reapply` counts the table as new.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import product
from pathlib import Path

from autograder.assignment.options import GradeOptions
from autograder.formats.csv_tables import read_table_bytes
from autograder.formats.text import format_truncated_list
from autograder.gradebook.database import Database
from autograder.gradebook.record import (
    append_fact,
    load_attempts,
    load_blob,
    load_facts,
    load_submitters,
    pack_blob,
    register_input,
    store_blob,
)
from autograder.gradebook.units import (
    load_roster,
    load_unit_record,
    load_units,
    match_class,
    parse_roster_file,
)
from autograder.grades import facts
from autograder.grades.attempt_order import order_attempts
from autograder.results import Notice
from autograder.rosters.models import GradingUnit, Member, Roster, normalize_student_id
from autograder.rosters.reading import parse_roster, read_export_ids
from autograder.rosters.student_tables import (
    CanvasTime,
    read_extensions,
    read_groups,
    read_submission_times,
)
from l2s.errors import InputError

AttemptsBySubmitter = Mapping[str, Sequence[facts.RecordedAttempt]]  # of one run, oldest first


def read_roster_ids(db: Database, path: Path | None) -> set[str]:
    """Return the ids in the roster at `path`, or else in the recorded one. Record nothing."""
    if path:
        return read_export_ids(path)
    return {row.id for row in roster.rows} if (roster := load_roster(db)) else set()


def record_roster(db: Database, options: GradeOptions) -> tuple[Roster | None, list[Notice]]:
    """Record a roster or a column. Return the roster given, and a notice if it is not in force.

    A later roster keeps the recorded column, and an earlier roster replaces no later one.
    """
    files, path, column = load_facts(db, facts.RosterFile), options.roster, options.column
    if path:
        content, file_name = read_table_bytes(path), path.name
    elif column and files:
        content, file_name = load_blob(db, files[-1].digest), files[-1].file_name
    elif column:
        raise InputError("--column names a column of the roster, so it needs --roster.")
    else:
        return None, []
    digest = hashlib.sha256(content).hexdigest()
    recorded = next((file for file in reversed(files) if file.digest == digest), None)
    requested_column = column or (files[-1].column_heading if files else None)
    if recorded and not column:
        roster = parse_roster_file(db, recorded)
    else:
        roster = parse_roster(content, file_name, requested_column, is_stored=path is None)
    if files and digest == files[-1].digest:
        is_confirmed = files[-1].requested_column or not column
        if is_confirmed and roster.column_heading == files[-1].column_heading:
            return roster, []
    elif files and not options.reapply:
        if recorded:
            return roster, [_describe_repeat(file_name)]
        if _is_exported_earlier(roster, parse_roster_file(db, files[-1])):
            return roster, [_describe_repeat(file_name, "has older submission times")]
    digest = store_blob(db, pack_blob(content))
    append_fact(db, facts.RosterFile(digest, file_name, requested_column, roster.column_heading))
    return roster, []


def _is_exported_earlier(roster: Roster, current: Roster) -> bool:
    """Return whether `roster` is older by its submission times, which only Moodle exports."""
    times, current_times = (
        {row.id: row.received.time or datetime.min for row in rows if row.received}
        for rows in (roster.rows, current.rows)
    )
    is_behind = any(time < current_times.get(id, time) for id, time in times.items())
    return is_behind and all(
        time <= current_times.get(id, datetime.min) for id, time in times.items()
    )


def _describe_repeat(subject: object, cause: str = "was given before") -> Notice:
    text = (
        f"{subject} {cause}, so what was given since stays in force. If it is the newest, "
        "add --reapply."
    )
    return Notice(text, needs_attention=True)


def record_groups(db: Database, path: Path, reapply: bool) -> list[Notice]:
    """Record the groups in `path`, unless the same table was given before."""
    groups = read_groups(path)
    recorded = {fact.student_key: fact.group for fact in load_facts(db, facts.GroupMembership)}
    changed = {key: group for key, group in groups.items() if recorded.get(key, "") != group}
    if not (register_input(db, "groups", sorted(groups.items())) or reapply):
        return [_describe_repeat(path)] if changed else []
    for student_key, group in changed.items():
        append_fact(db, facts.GroupMembership(student_key, group), student_key)
    return []


def record_extensions(
    db: Database, path: Path, notebook_names: Sequence[str], zone: str | None, reapply: bool
) -> list[Notice]:
    """Record the due dates in `path`, unless the same table was given before."""
    extensions = [
        facts.Extension(student_key, name, due)
        for student_key, due in sorted(read_extensions(path, zone).items())
        for name in notebook_names
    ]
    if register_input(db, extensions) or reapply:
        for extension in extensions:
            append_fact(db, extension, extension.student_key)
        return []
    ids = {alias: member.id for alias, (_, member) in _index_members(db).items()}
    recorded_dues, given_dues = (
        {(ids.get(e.student_key, e.student_key), e.notebook): e.due for e in source}
        for source in (_load_extensions(db, is_from_platform=False), extensions)
    )
    return [] if given_dues.items() <= recorded_dues.items() else [_describe_repeat(path)]


def record_platform_dues(
    db: Database,
    dues: Mapping[str, datetime | None],
    notebook_names: Sequence[str],
    is_newest: bool = True,
) -> bool:
    """Record the platform's due dates, by student id. Return whether all are now in force.

    Unless `is_newest`, they replace none that is recorded.
    """
    recorded = _load_extensions(db, is_from_platform=True)
    last_dues, is_in_force = {(e.student_key, e.notebook): e.due for e in recorded}, True
    for (id, due), name in product(dues.items(), notebook_names):
        key = normalize_student_id(id), name
        if last_dues.get(key) != due and (is_newest or key not in last_dues):
            append_fact(db, facts.Extension(*key, due, True), key[0])
        elif last_dues.get(key) != due:
            is_in_force = False
    return is_in_force


def _load_extensions(db: Database, is_from_platform: bool) -> list[facts.Extension]:
    return [e for e in load_facts(db, facts.Extension) if e.is_from_platform == is_from_platform]


def _index_members(db: Database) -> dict[str, tuple[GradingUnit, Member]]:
    """Return each student and their unit, by every id that a table may name them by."""
    members = ((unit, member) for unit in load_units(db) for member in unit.members)
    return {alias: (unit, member) for unit, member in members for alias in member.aliases}


def record_roster_times(
    db: Database, roster: Roster, attempts: AttemptsBySubmitter, is_new_download: bool
) -> None:
    """Give each attempt without a time the time in the roster that came with its download."""
    receipts = set(load_facts(db, facts.Receipt))
    for unit in match_class(db, roster).units:
        times = {member.id: member.row.received for member in unit.members if member.row}
        for submitter_id in unit.submitter_ids:
            received = times.get(submitter_id, next(iter(times.values()), None))  # or the group's
            for attempt in attempts.get(submitter_id, ())[-1:]:
                is_download = attempt.origin is facts.AttemptOrigin.DOWNLOAD
                if received and is_download and not attempt.received.time:
                    receipt = facts.Receipt(attempt.id, received, False, is_new_download)
                    if not {receipt, replace(receipt, is_from_new_download=True)} & receipts:
                        append_fact(db, receipt, submitter_id)


def record_canvas_times(
    db: Database,
    times: Mapping[str, Sequence[CanvasTime]],
    notebook_names: Sequence[str],
    reapply: bool,
) -> list[Notice]:
    """Record the time of each attempt whose attachment id is in `times`, and its due date."""
    attempts = [
        attempt
        for submitter_id in load_submitters(db)
        for attempt in load_attempts(db, submitter_id)
        if attempt.platform == "canvas" and str(attempt.order) in times
    ]
    if not attempts:
        raise InputError("--times lists no file of this download. Is it for another assignment?")
    receipts, dues = set(load_facts(db, facts.Receipt)), {}
    for attempt in sorted(attempts, key=lambda attempt: attempt.order or 0):
        rows = times[str(attempt.order)]
        received = replace(attempt.received, time=min(row.time for row in rows))
        if (receipt := facts.Receipt(attempt.id, received)) not in receipts:
            append_fact(db, receipt, attempt.submitter_id)
        dues[attempt.submitter_id] = max((row.due for row in rows if row.due), default=None)
    content = sorted((id, [(row.time, row.due) for row in rows]) for id, rows in times.items())
    is_newest = register_input(db, content) or reapply
    is_in_force = record_platform_dues(db, dues, notebook_names, is_newest)
    return [] if is_in_force else [_describe_repeat("The table of --times")]


def record_staff_times(
    db: Database, path: Path, attempts: AttemptsBySubmitter, reapply: bool
) -> list[Notice]:
    """Give each time in `path` to the student's attempt in this run, or else to their last one.

    A time that was given before stays with the attempt that it was given for.
    """
    members, repeated_keys = _index_members(db), []
    given_ids = {attempt.id for given in attempts.values() for attempt in given}
    for student_key, received in read_submission_times(path).items():
        unit, member = members.get(student_key, (None, None))
        record = unit and load_unit_record(db, unit)
        if not (record and member and record.attempts):
            raise InputError(f"{path}: the id {student_key!r} has no submission.")
        target = max(
            order_attempts(record),
            key=lambda a: (
                a.attempt.submitter_id == member.id,
                a.attempt.id in given_ids,
                a.sort_key,
            ),
        )
        if target.received == received:
            continue
        if not reapply and any(r.is_from_staff and r.received == received for r in record.receipts):
            repeated_keys.append(student_key)
        else:
            receipt = facts.Receipt(target.attempt.id, received, is_from_staff=True)
            append_fact(db, receipt, target.attempt.submitter_id)
    text = (
        f"{path} was not applied to {format_truncated_list(repeated_keys)}: that time was given "
        "for another attempt, or was corrected since. Give the new time, or add --reapply."
    )
    return [Notice(text, needs_attention=True)] if repeated_keys else []


def describe_earlier_files(
    db: Database, attempts: AttemptsBySubmitter, last_fact_id: int
) -> list[Notice]:
    """Name the students whose files repeat an earlier attempt, where the platform has no order."""
    submitter_ids = []
    for submitter_id, (*_, given) in attempts.items():
        if given.order is not None or given.id > last_fact_id or given.predates_migration:
            continue
        history = order_attempts(load_unit_record(db, GradingUnit((submitter_id,), ())))
        downloads = [a for a in history if a.attempt.origin is given.origin]
        if max(downloads, key=lambda a: a.sort_key).attempt.content_hash != given.content_hash:
            submitter_ids.append(submitter_id)
    subject = f"The submission of {format_truncated_list(submitter_ids)}"
    return [_describe_repeat(subject)] if submitter_ids else []
