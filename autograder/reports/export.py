"""Writing every file that is read or uploaded. Nothing here changes a grade."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

from tqdm import tqdm

from autograder.feedback import FeedbackFile, format_feedback_text, write_feedback_zip
from autograder.formats.csv_tables import write_csv
from autograder.formats.text import format_truncated_list
from autograder.gradebook import changes
from autograder.gradebook.course_root import create_course_root
from autograder.gradebook.database import Database, get_setting, write_transaction
from autograder.gradebook.marks import list_member_ids
from autograder.gradebook.nbgrader_edits import has_queued_edits
from autograder.gradebook.questions import load_questions
from autograder.gradebook.record import get_last_fact_id, load_attempts, load_facts, load_policy
from autograder.gradebook.result_cache import count_submitters_by_notebook
from autograder.gradebook.serialization import deserialize_object
from autograder.gradebook.units import load_roster, load_student_record, match_class
from autograder.grades.facts import Extension, GradingPolicy
from autograder.grades.models import StudentRecord
from autograder.output_directory import OutputDirectory
from autograder.processes import map_in_workers
from autograder.reports.class_statistics import ClassStatistics
from autograder.reports.pages import has_export_seal, render_report_page, write_student_files
from autograder.reports.tables import (
    RESULTS_FORMAT,
    build_grades_header,
    build_grades_row,
    build_result_item,
)
from autograder.results import Notice
from autograder.rosters.matching import Matching
from autograder.rosters.models import Roster
from autograder.rosters.upload import MemberGrade, build_upload
from l2s.fileio import write_atomically, write_if_changed


def write_reports(
    db: Database,
    directory: OutputDirectory,
    fact_id: int,
    run_notices: Sequence[Notice] = (),
    since_change_id: int | None = None,
    jobs: int = 1,
) -> ClassStatistics:
    """Write all files, for the grades that were computed when the record ended at `fact_id`.

    The caller holds the directory's lock. changes.csv starts at `since_change_id`.
    """
    policy, roster = load_policy(db), load_roster(db)
    matching = match_class(db, roster)
    statistics = ClassStatistics(policy)
    statistics.absent = [(row.id, row.name) for row in matching.absent]
    statistics.changes = changes.load_net_changes(db, since_change_id)
    for change in changes.load_grade_history(db):
        statistics.history[change.student_id].append(change)
    create_course_root(directory, policy.notebook_names)

    feedback_texts = _export_students(db, directory, policy, statistics, jobs)
    _remove_orphaned_pages(directory, {student.id for student in statistics.students})
    with directory.write_table(directory.changes) as changes_path:
        rows = [(c.student_id, c.old_total, c.new_total, c.reason) for c in statistics.changes]
        write_csv(changes_path, [("id", "old_total", "new_total", "reason"), *rows])

    statistics.notices += run_notices
    # Under the write lock no mark can arrive, and a later one removes these files again.
    with write_transaction(db):
        if get_last_fact_id(db) == fact_id and not has_queued_edits(db):
            _write_platform_files(db, directory, roster, matching, statistics, feedback_texts)
        else:
            text = "Marks arrived during the export, so there is no upload yet. Export again."
            statistics.notices.append(Notice(text, needs_attention=True))
    statistics.notices += _list_class_notices(db, directory, policy, matching, statistics)
    write_if_changed(directory.report, render_report_page(statistics))
    return statistics


def _export_students(
    db: Database,
    directory: OutputDirectory,
    policy: GradingPolicy,
    statistics: ClassStatistics,
    jobs: int,
) -> dict[str, str]:
    """Write grades.csv, results.json and each student's files. Return the feedback texts by id."""
    problems = (problem for notebook in policy.notebooks for problem in notebook.problems)
    questions, student_ids = load_questions(db, problems), sorted(list_member_ids(db))
    rows: list[Sequence[object]] = [build_grades_header(policy)]
    feedback_texts: dict[str, str] = {}

    def load_student(student_id: str) -> StudentRecord:
        student = load_student_record(db, student_id, policy)
        statistics.add_student(student)
        rows.append(build_grades_row(student, policy))
        return student

    def export_student(student: StudentRecord) -> tuple[str, str]:
        """Write the student's files, and return their JSON result and their feedback text."""
        item = build_result_item(student, policy, questions, statistics.history[student.id])
        write_student_files(directory, student, policy, questions, item)
        return json.dumps(item, ensure_ascii=False), format_feedback_text(item)

    with (
        write_atomically(directory.results) as results_path,
        results_path.open("w", encoding="utf-8", errors="replace") as results,
        directory.write_table(directory.grades) as grades_path,
        closing(map_in_workers(export_student, map(load_student, student_ids), jobs)) as exports,
    ):
        names = json.dumps(policy.notebook_names)
        results.write(f'{{"format": {RESULTS_FORMAT}, "notebooks": {names}, "students": [')
        for student_id in tqdm(student_ids, "Writing", leave=False, delay=1, disable=None):
            separator = "," if feedback_texts else ""
            result_text, feedback_texts[student_id] = next(exports)
            results.write(f"{separator}\n{result_text}")
        absent = json.dumps([{"id": id, "name": name} for id, name in statistics.absent])
        results.write(f'\n], "absent": {absent}}}\n')
        write_csv(grades_path, rows)
    return feedback_texts


def _remove_orphaned_pages(directory: OutputDirectory, student_ids: set[str]) -> None:
    """Remove the pages of ids that are no student now, such as a group's before its roster came."""
    for path in directory.feedback.glob("*.html"):
        if path.stem not in student_ids and has_export_seal(path):
            path.unlink()


def _write_platform_files(
    db: Database,
    directory: OutputDirectory,
    roster: Roster | None,
    matching: Matching,
    statistics: ClassStatistics,
    feedback_texts: Mapping[str, str],
) -> None:
    """Write both files, and add their paths and notices to `statistics`."""
    if roster and statistics.notebooks:
        _write_upload(directory, roster, matching, statistics, feedback_texts)
    files = list(_list_feedback_files(db, directory, matching, feedback_texts))
    statistics.notices += write_feedback_zip(directory.feedback_zip, files)
    statistics.feedback_zip = directory.feedback_zip if directory.feedback_zip.exists() else None


def _write_upload(
    directory: OutputDirectory,
    roster: Roster,
    matching: Matching,
    statistics: ClassStatistics,
    feedback_texts: Mapping[str, str],
) -> None:
    """Write the upload under the name that says whether it is final, and remove the other."""
    students = {student.id: student for student in statistics.students}
    grades = [
        MemberGrade(
            member,
            students[member.id].total,
            feedback_texts[member.id],
            students[member.id].penalty > 0,
        )
        for unit in matching.units
        for member in unit.members
    ]
    upload = build_upload(roster, grades, statistics.max_points)
    path, other_path = directory.upload, directory.provisional_upload
    if statistics.is_provisional:
        path, other_path = other_path, path
    directory.remove_table(other_path)
    with directory.write_table(path) as temporary_path:
        temporary_path.write_bytes(upload.content)
    statistics.notices += upload.notices
    statistics.upload = path


def _list_feedback_files(
    db: Database, directory: OutputDirectory, matching: Matching, feedback_texts: Mapping[str, str]
) -> Iterator[FeedbackFile]:
    """Yield a file for each submitter, addressed to their last attempt on the platform."""
    for unit in matching.units:
        student_id = unit.members[0].id
        for submitter_id in unit.submitter_ids:
            attempts = load_attempts(db, submitter_id)
            if attempts:
                last = max(attempts, key=lambda a: (bool(a.feedback_key), a.order or 0, a.id))
                page, text = directory.get_feedback_path(student_id), feedback_texts[student_id]
                yield FeedbackFile(
                    unit.group or student_id, last.platform, last.feedback_key, page, text
                )


def _list_class_notices(
    db: Database,
    directory: OutputDirectory,
    policy: GradingPolicy,
    matching: Matching,
    statistics: ClassStatistics,
) -> list[Notice]:
    notices = [deserialize_object(Notice, stored) for stored in get_setting(db, "notices", [])]
    notices += matching.notices
    texts = [
        *_describe_unused_extensions(db, matching),
        *_describe_unused_penalty(policy, statistics),
    ]
    if edited_names := [path.name for path in directory.list_edited_tables()]:
        texts.append(
            f"A table had been edited, and is kept as {format_truncated_list(edited_names)}. Its "
            "edits are not in the grades: enter them with l2s mark, and then delete it."
        )
    notices += [Notice(text, needs_attention=True) for text in texts]
    for name, count in count_submitters_by_notebook(db).items():
        if name not in policy.notebook_names:
            text = f"{name} does not count, though {count} of {len(matching.units)} answered it."
            notices.append(Notice(text))
    return notices


def _describe_unused_extensions(db: Database, matching: Matching) -> Iterator[str]:
    aliases = {
        alias for unit in matching.units for member in unit.members for alias in member.aliases
    }
    dues = {
        (extension.student_key, extension.notebook): extension.due
        for extension in load_facts(db, Extension)
        if not extension.is_from_platform
    }
    for student_key in sorted({key for (key, _), due in dues.items() if due} - aliases):
        yield f"The extension for {student_key} fits no submission."


def _describe_unused_penalty(policy: GradingPolicy, statistics: ClassStatistics) -> Iterator[str]:
    policies = policy.notebook_policies
    if statistics.has_times and any(p.late.percent_per_day and not p.due for p in policies):
        yield "The download has times, but without a due date they make nobody late. Give --due."
    if statistics.students and not statistics.has_times and any(p.due for p in policies):
        yield (
            "The download has no times, so only the platform's own late marks count, and not the "
            "due date. Give --times or, for Moodle, its grading worksheet as --roster."
        )
