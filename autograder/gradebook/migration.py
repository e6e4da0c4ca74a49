"""Migrations of a gradebook. Format 1 stored the current state, and format 2 began the record."""

import json
import logging
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from typing import Any

from autograder.gradebook import nbgrader_tables
from autograder.gradebook.changes import confirm_changes_reported
from autograder.gradebook.course_root import migrate_course_config
from autograder.gradebook.database import Database, execute_schema, get_setting
from autograder.gradebook.grade_updates import edit_record, update_units
from autograder.gradebook.nbgrader_edits import discard_own_edits
from autograder.gradebook.nbgrader_tables import INTERVAL_EPOCH, deserialize_timestamp
from autograder.gradebook.record import append_fact, pack_blob, store_blob
from autograder.gradebook.serialization import deserialize_object
from autograder.gradebook.units import list_unit_ids, rebuild_units
from autograder.grades import facts
from autograder.grades.models import hash_answer, round_points
from autograder.output_directory import OutputDirectory
from autograder.results import NotebookResult, Notice
from autograder.rosters.matching import match_submitters
from autograder.rosters.models import Roster, normalize_student_id
from autograder.rosters.reading import parse_roster
from autograder.submissions.models import SubmissionTime
from l2s.assignment import LatePolicy
from l2s.catalogue import Notebook
from l2s.errors import InputError
from l2s.fileio import write_atomically

Row = dict[str, Any]

logger = logging.getLogger(__name__)


def migrate_gradebook(db: Database, directory: OutputDirectory, stored_format: int) -> None:
    """Back up the gradebook, then migrate it within the caller's write transaction."""
    _write_backup(directory, stored_format)
    if stored_format == 1:
        _migrate_format_1(db, directory)
    else:
        _migrate_format_2(db, directory)


def _migrate_format_2(db: Database, directory: OutputDirectory) -> None:
    """Rebuild the derived tables. The facts of format 2 are valid in format 3."""
    db.execute("ALTER TABLE l2s_change ADD COLUMN student_reason TEXT NOT NULL DEFAULT ''")
    db.execute("DROP TABLE l2s_export")
    db.execute("ALTER TABLE l2s_answer RENAME TO l2s_old_answer")
    db.execute("DROP INDEX l2s_answers_by_student")
    db.execute("DROP INDEX IF EXISTS l2s_mark_states")
    execute_schema(db, "answer_schema.sql")
    query = "SELECT student_id, total, status FROM l2s_member ORDER BY 1"
    old_grades = db.execute(query).fetchall()
    rebuild_units(db)
    # Edits that are queued from nbgrader refer to the answers that counted when they were made.
    db.execute(
        """INSERT INTO l2s_answer
           SELECT problem_id, student_id, student_id, 1, 1,
                  answer_hash, max_points, automatic_score, score, comment, details, author,
                  version, is_outdated, submitter_id, digest, automatic_fraction, mark_id,
                  extra_credit, answer
           FROM l2s_old_answer WHERE student_id IN (SELECT id FROM l2s_unit)"""
    )
    db.execute("DROP TABLE l2s_old_answer")
    with edit_record(db, directory):
        update_units(db, list_unit_ids(db))
    if db.execute(query).fetchall() != old_grades:
        directory.remove_platform_files()


def _migrate_format_1(db: Database, directory: OutputDirectory) -> None:
    execute_schema(db, "record_schema.sql")
    execute_schema(db, "answer_schema.sql")
    migrate_course_config(directory)
    directory.adopt_table_hashes(get_setting(db, "tables", {}))
    policy = _migrate_policy(db)
    roster = _migrate_roster(db, directory, policy)
    students = _select_rows(db, "SELECT * FROM l2s_student WHERE id IN (SELECT id FROM student)")
    platform = roster.platform if roster else "folders"
    submitters = [
        facts.Submitter(row["id"], row["name"], platform, row["fingerprint"]) for row in students
    ]
    roster_times = {
        submitter_id: member.row.received
        for unit in match_submitters(submitters, roster, {}).units
        for submitter_id in unit.submitter_ids
        for member in unit.members
        if member.row and member.row.received and member.row.received.time
    }
    old_totals = {}
    for submitter, student in zip(submitters, students, strict=True):
        append_fact(db, submitter, submitter.id)
        entries = _select_rows(db, "SELECT * FROM l2s_entry WHERE student = ?", submitter.id)
        _migrate_attempts(db, submitter, student, entries, roster_times.get(submitter.id))
        totals = {entry["notebook"]: _migrate_entry(db, entry) for entry in entries}
        counted = [entry for entry in entries if entry["notebook"] in policy.notebook_names]
        old_totals[submitter.id] = _sum_old_totals(db, student, counted, totals)
    _drop_format_1_tables(db)
    rebuild_units(db)
    nbgrader_tables.write_assignments(db, policy)
    for (student_id,) in db.execute("SELECT id FROM student").fetchall():
        if student_id in old_totals and not _is_member(db, student_id):
            nbgrader_tables.delete_student(db, student_id)  # a group that was taken for a student
    update_units(db, list_unit_ids(db))
    discard_own_edits(db)
    _migrate_totals(db, old_totals)
    directory.remove_platform_files()


def _select_rows(db: Database, query: str, *parameters: object) -> list[Row]:
    cursor = db.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def _is_member(db: Database, student_id: str) -> bool:
    return bool(_select_rows(db, "SELECT 1 FROM l2s_member WHERE student_id = ?", student_id))


def _write_backup(directory: OutputDirectory, stored_format: int) -> None:
    path = directory.get_backup_path(stored_format)
    with (
        write_atomically(path) as temporary_path,
        closing(sqlite3.connect(directory.gradebook)) as source,
        closing(sqlite3.connect(temporary_path)) as backup,
    ):
        source.backup(backup)
    logger.info("The format %d gradebook is backed up as %s.", stored_format, path)


def _migrate_policy(db: Database) -> facts.GradingPolicy:
    dues = dict(db.execute("SELECT name, duedate FROM assignment"))
    # Format 1 took a notebook for an earlier week's if most students' last download lacked it.
    query = "SELECT notebook FROM l2s_work GROUP BY notebook HAVING avg(latest) < 0.5"
    past_names = sorted(name for (name,) in db.execute(query))
    late_policy = LatePolicy(get_setting(db, "late_penalty", 0))
    notebook_policies = []
    for stored in get_setting(db, "notebooks", []):
        notebook = deserialize_object(Notebook, stored)
        part = past_names.index(notebook.name) if notebook.name in past_names else len(past_names)
        due = deserialize_timestamp(dues.get(notebook.name))
        notebook_policies.append(facts.NotebookPolicy(notebook, due, late_policy, part))
    for name in dues:
        for student_key, text in get_setting(db, f"extensions of {name}", {}).items():
            extension = facts.Extension(student_key, name, datetime.fromisoformat(text))
            append_fact(db, extension, student_key)
    known_notebooks = tuple(get_setting(db, "settled", []))
    policy = facts.GradingPolicy(
        tuple(notebook_policies), get_setting(db, "seed"), known_notebooks=known_notebooks
    )
    append_fact(db, policy)
    return policy


def _migrate_roster(
    db: Database, directory: OutputDirectory, policy: facts.GradingPolicy
) -> Roster | None:
    if not directory.roster.is_file():
        return None
    content, column = directory.roster.read_bytes(), get_setting(db, "column")
    try:
        content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:  # format 1 read such a roster as Windows-1252
        content = content.decode("cp1252", errors="replace").encode()
    try:
        roster = parse_roster(content, directory.roster.name, column, is_stored=True)
    except InputError as error:
        logger.warning("The stored roster was not migrated. Give it again with --roster. %s", error)
        return None
    file_name, digest = directory.roster.name, store_blob(db, pack_blob(content))
    append_fact(db, facts.RosterFile(digest, file_name, column, roster.column_heading))
    for row in (row for row in roster.rows if row.due):
        student_key = normalize_student_id(row.id)
        for name in policy.get_part_names():
            append_fact(db, facts.Extension(student_key, name, row.due, True), student_key)
    return roster


def _migrate_attempts(
    db: Database,
    submitter: facts.Submitter,
    student: Row,
    entries: list[Row],
    roster_time: SubmissionTime | None,
) -> None:
    """Record the notebooks of the last download as one attempt, and the older ones as another."""
    entries_by_name = {entry["notebook"]: entry for entry in entries}
    versions: dict[bool, list[facts.NotebookVersion]] = {False: [], True: []}
    for row in _select_rows(db, "SELECT * FROM l2s_work WHERE student = ?", submitter.id):
        entry = entries_by_name.get(row["notebook"], {})
        time = deserialize_timestamp(row["time"] or entry.get("timestamp"))
        received = SubmissionTime(time, bool(row["late"]))
        db.execute("INSERT OR IGNORE INTO l2s_blob VALUES (?, ?)", (row["digest"], row["cells"]))
        versions[bool(row["latest"])].append(
            facts.NotebookVersion(
                row["notebook"],
                row["digest"],
                bool(row["untouched"]),
                received=roster_time if roster_time and row["latest"] else received,
                overwritten_score=entry.get("earlier_score"),
            )
        )
    received = SubmissionTime(deserialize_timestamp(student["time"]), bool(student["late"]))
    attempt = facts.RecordedAttempt(
        submitter.id,
        facts.AttemptOrigin.MIGRATION,
        submitter.platform,
        content_hash="",
        received=roster_time or received,
    )
    if versions[False]:
        append_fact(db, replace(attempt, versions=tuple(versions[False])), submitter.id)
    notices = tuple(
        deserialize_object(Notice, stored_notice)
        for stored_notice in json.loads(student["notices"])
    )
    append_fact(db, replace(attempt, versions=tuple(versions[True]), notices=notices), submitter.id)
    if student["fault"]:
        db.execute("INSERT INTO l2s_fault VALUES (?, '', ?)", (submitter.id, student["fault"]))


def _migrate_entry(db: Database, entry: Row) -> float | None:
    """Record one notebook's result, marks, extension and penalty. Return its old total."""
    student_id, name = entry["student"], entry["notebook"]
    if entry["result"] and entry["graded_digest"]:
        db.execute(
            """INSERT OR IGNORE INTO l2s_test_result
               (notebook, digest, tests_key, is_complete, fault, result)
               VALUES (?, ?, ?, ?, ?, ?)""",
            (
                *(name, entry["graded_digest"], entry["tests"] or get_setting(db, "tests")),
                *(entry["tests"] is not None, entry["fault"], entry["result"]),
            ),
        )
    class_due, extension = map(deserialize_timestamp, (entry["duedate"], entry["extension"]))
    if class_due and extension:
        student_key, due = (
            normalize_student_id(student_id),
            class_due + (extension - INTERVAL_EPOCH),
        )
        append_fact(db, facts.Extension(student_key, name, due), student_key)
    if entry["late_submission_penalty"] not in (None, entry["penalty"]):
        append_fact(db, facts.PenaltyOverride(name, entry["late_submission_penalty"]), student_id)
    if entry["flagged"]:
        append_fact(db, facts.ReviewFlag(name, True), student_id)
    grades = _select_rows(
        db,
        """SELECT answer.name AS problem_id, max_score, cell_type, manual_comment, grade.*
           FROM grade JOIN base_cell AS graded ON graded.id = grade.cell_id
           JOIN grade_cells ON grade_cells.id = graded.id
           JOIN base_cell AS answer ON answer.notebook_id = graded.notebook_id
            AND answer.type = 'SolutionCell'
            AND graded.name IN (answer.name, answer.name || '_tests')
           LEFT JOIN comment ON comment.cell_id = answer.id
            AND comment.notebook_id = grade.notebook_id
           WHERE grade.notebook_id = ?""",
        entry["id"],
    )
    answers = _read_answers(entry)
    for grade in grades:
        if grade["manual_score"] is not None or grade["extra_credit"] or grade["manual_comment"]:
            append_fact(db, _convert_mark(entry, grade, answers), student_id)
    return _compute_old_total(entry, grades)


def _read_answers(entry: Row) -> dict[str, str]:
    if not entry["result"]:
        return {}
    result = deserialize_object(NotebookResult, json.loads(entry["result"]))
    return {exercise.id: exercise.source for exercise in result.exercises} | result.written


def _convert_mark(entry: Row, grade: Row, answers: dict[str, str]) -> facts.Mark:
    is_outdated = grade["manual_score"] is not None and grade["needs_manual_grade"]
    is_scored = grade["cell_type"] == "code" and grade["auto_score"] is not None
    return facts.Mark(
        grade["problem_id"],
        grade["manual_score"],
        grade["max_score"],
        # The answer that an outdated mark was given to is lost, so the mark matches none.
        answer_hash="" if is_outdated else hash_answer(answers.get(grade["problem_id"], "")),
        digest="" if is_outdated else entry["graded_digest"],
        automatic_fraction=(
            round(grade["auto_score"] / grade["max_score"], 6)
            if is_scored and grade["max_score"]
            else None
        ),
        comment=grade["manual_comment"] or "",
        extra_credit=grade["extra_credit"] or 0,
        reason="entered before the upgrade",
    )


def _compute_old_total(entry: Row, grades: list[Row]) -> float | None:
    earned = 0.0
    for grade in grades:
        score = grade["auto_score"] if grade["manual_score"] is None else grade["manual_score"]
        if score is None and grade["cell_type"] == "code":
            return None
        earned += 0 if score is None else score + (grade["extra_credit"] or 0)
    return max(0, earned - (entry["late_submission_penalty"] or 0))


def _sum_old_totals(
    db: Database, student: Row, counted: list[Row], totals: dict[str, float | None]
) -> float | None:
    query = "SELECT 1 FROM grade WHERE notebook_id = ? AND manual_score IS NOT NULL"
    has_grade = any(entry["digest"] or _select_rows(db, query, entry["id"]) for entry in counted)
    counted_totals = [totals[entry["notebook"]] for entry in counted]
    if student["fault"] or not has_grade or None in counted_totals:
        return None
    return round_points(sum(total or 0 for total in counted_totals))


def _migrate_totals(db: Database, old_totals: dict[str, float | None]) -> None:
    """Start each history with the format 1 total, so that any difference is reported."""
    time = datetime.now().isoformat(" ", "seconds")
    for student_id, total in old_totals.items():
        db.execute(
            """INSERT INTO l2s_baseline
               VALUES (?1, ?2,
                       coalesce((SELECT basis FROM l2s_member WHERE student_id = ?1), ''))""",
            (student_id, total),
        )
        if total is not None:
            values = student_id, time, total, "The grade before the upgrade."
            db.execute("INSERT INTO l2s_change VALUES (NULL, ?, ?, NULL, ?, ?, '')", values)
    confirm_changes_reported(db)


def _drop_format_1_tables(db: Database) -> None:
    db.execute("DROP VIEW l2s_entry")
    for table in ("l2s_student", "l2s_work", "l2s_result"):
        db.execute(f"DROP TABLE {table}")
    db.execute("DELETE FROM l2s_setting WHERE name NOT IN ('format', 'tests', 'notices')")
