"""`l2s grade`: record the inputs, run the tests that are not cached, compute and export grades."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from autograder.assignment import class_facts
from autograder.assignment.ingestion import (
    StagedSubmission,
    is_repair,
    record_download,
    record_repair,
    register_download,
    stage_download,
)
from autograder.assignment.options import CourseRules, GradeOptions
from autograder.assignment.policy_update import (
    describe_course_differences,
    select_assignment,
    summarize_download,
    update_policy,
)
from autograder.gradebook.database import Database, open_gradebook, set_setting
from autograder.gradebook.grade_updates import edit_record
from autograder.gradebook.notebook_sources import record_notebook_sources, require_course_notebooks
from autograder.gradebook.questions import store_questions
from autograder.gradebook.record import (
    append_fact,
    get_last_fact_id,
    load_blob,
    load_policy,
    load_submitters,
)
from autograder.gradebook.result_cache import (
    PendingVersion,
    find_pending_versions,
    get_result_ids,
    load_previous_result,
    save_result,
)
from autograder.gradebook.units import load_units, rebuild_units
from autograder.grading.cache_keys import compute_tests_keys
from autograder.grading.notebook_grader import NotebookGrader
from autograder.grading.workers import GradingOutcome, Inputs, grade_versions
from autograder.output_directory import OutputDirectory
from autograder.progress import show_progress
from autograder.publication import publish_grades
from autograder.reports.class_statistics import ClassStatistics
from autograder.results import Notice
from autograder.rosters.student_tables import read_canvas_times
from autograder.rubrics import Question
from autograder.submissions.download import Download, open_download
from l2s.catalogue import get_notebooks

SECONDS_BETWEEN_SAVES = 1

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunSummary:
    directory: OutputDirectory
    statistics: ClassStatistics
    tested_count: int  # the students whose answers were run


def grade_class(
    path: Path,
    output_path: Path,
    options: GradeOptions | None = None,
    course: CourseRules | None = None,
    jobs: int = 1,
    isolate: bool = True,
    questions: Mapping[str, Question] | None = None,
) -> RunSummary:
    """Add the submissions at `path` to the grades in `output_path`.

    `questions` supplies the prompts and rubrics that the feedback pages show.
    """
    options, directory = options or GradeOptions(), OutputDirectory(output_path)
    course = course or CourseRules()
    directory.validate_inputs(path, *options.input_paths)
    with ExitStack() as stack:
        stack.enter_context(directory.acquire_grading_lock())
        db = stack.enter_context(open_gradebook(directory, create=True))
        seed = load_policy(db).seed if options.seed is None else options.seed
        secrets = [path, *directory.owned_paths]
        grader = stack.enter_context(NotebookGrader(jobs, seed, isolate, secrets))
        roster_ids = class_facts.read_roster_ids(db, options.roster)
        download = stack.enter_context(open_download(path, roster_ids=roster_ids))
        is_single = is_repair(path, download, options.student)
        staged = [] if is_single else _stage_download(db, directory, download, grader, options)
        tests_keys = compute_tests_keys(seed)
        with edit_record(db, directory):  # one transaction, so that a refusal changes nothing
            old_policy = load_policy(db)
            notices = _record_run(db, directory, path, download, staged, options, course)
            record_notebook_sources(
                db, output_path, old_policy, load_policy(db), options.accept_changes
            )
            set_setting(db, "tests", tests_keys)
            store_questions(db, questions or {})
            pending = find_pending_versions(db, load_policy(db).notebook_names)
            if pending:
                directory.remove_platform_files()
        logger.debug("%d notebook versions need their tests run.", len(pending))
        _run_pending_tests(db, directory, grader, pending, tests_keys)
        tested_ids = {id for version in pending for id in version.submitter_ids}
        tested_units = [u for u in load_units(db) if tested_ids.intersection(u.submitter_ids)]
        statistics = publish_grades(db, directory, notices, jobs=jobs)
    return RunSummary(directory, statistics, sum(len(unit.members) for unit in tested_units))


def _stage_download(
    db: Database,
    directory: OutputDirectory,
    download: Download,
    grader: NotebookGrader,
    options: GradeOptions,
) -> list[StagedSubmission]:
    """Parse `download`, and meanwhile start the sandbox for each notebook that has changed."""
    with edit_record(db, directory):  # a student removed through nbgrader has no known attempts
        unstarted_names = set(load_policy(db).notebook_names or get_notebooks())
    staged_submissions = []
    for staged in stage_download(db, download, options.reapply, grader.jobs):
        staged_submissions.append(staged)
        new_versions = (
            v for attempt in staged.attempts if not attempt.id for v in attempt.versions
        )
        for version in new_versions:
            is_needed = version.notebook in unstarted_names and not version.is_unanswered
            if is_needed and not get_result_ids(db, [version.digest]):
                grader.warm_up(version.notebook)
                unstarted_names.remove(version.notebook)
    return staged_submissions


def _run_pending_tests(
    db: Database,
    directory: OutputDirectory,
    grader: NotebookGrader,
    pending: list[PendingVersion],
    tests_keys: Mapping[str, str],
) -> None:
    """Save the results in short transactions, so that markers can write meanwhile."""
    unsaved: list[tuple[PendingVersion, GradingOutcome]] = []

    def load_inputs(version: PendingVersion) -> Inputs:
        return load_blob(db, version.digest), load_previous_result(db, version)

    def save_results() -> None:
        with edit_record(db, directory):
            for version, (result, fault) in unsaved:
                save_result(db, version.digest, result, tests_keys[version.notebook], fault)
        unsaved.clear()

    save_time = time.monotonic()
    with (
        show_progress("Grading", len(pending), "notebooks") as bar,
        closing(grade_versions(grader, pending, load_inputs)) as outcomes,
    ):
        for outcome in outcomes:
            unsaved.append(outcome)
            bar.update()
            if time.monotonic() >= save_time + SECONDS_BETWEEN_SAVES:
                save_results()
                save_time = time.monotonic()
    save_results()


def _record_run(
    db: Database,
    directory: OutputDirectory,
    path: Path,
    download: Download,
    staged: Sequence[StagedSubmission],
    options: GradeOptions,
    course: CourseRules,
) -> list[Notice]:
    """Append the run's facts within the caller's transaction. Return notices about the run.

    `staged` holds the parsed `download`, and is empty if that is a repair.
    """
    roster, roster_notices = class_facts.record_roster(db, options)
    is_partial, last_fact_id = 2 * len(download) < len(load_submitters(db)), get_last_fact_id(db)
    if staged:
        attempts = record_download(db, download, staged)
    else:
        attempts = record_repair(db, path, download, options.student)
    summary = summarize_download(list(attempts.values()), is_partial)

    old_policy = load_policy(db)
    assignment, names = select_assignment(directory.path, old_policy, summary, options, course)
    require_course_notebooks(db, directory.path, names)
    policy = update_policy(old_policy, assignment, names, summary, options, course)
    if policy != old_policy:
        append_fact(db, policy)
    notebook_names = policy.get_part_names(summary.notebook_names)
    notices = roster_notices + describe_course_differences(old_policy, policy, summary, course)
    if options.groups:
        notices += class_facts.record_groups(db, options.groups, options.reapply)
    is_new_download = register_download(db, path, download, attempts) or options.reapply
    if roster and options.roster:
        class_facts.record_roster_times(db, roster, attempts, is_new_download)
    if roster and roster.platform == "moodle" and not roster_notices:
        class_facts.record_platform_dues(db, {r.id: r.due for r in roster.rows}, notebook_names)
    rebuild_units(db)
    if options.extensions:
        notices += class_facts.record_extensions(
            db, options.extensions, notebook_names, policy.timezone, options.reapply
        )
    if options.times and (canvas_times := read_canvas_times(options.times, policy.timezone)):
        notices += class_facts.record_canvas_times(
            db, canvas_times, notebook_names, options.reapply
        )
    elif options.times:
        notices += class_facts.record_staff_times(db, options.times, attempts, options.reapply)
    return notices + class_facts.describe_earlier_files(db, attempts, last_fact_id)
