"""Recording the attempts of a download, or a repaired file. What is known is not recorded again."""

import logging
import traceback
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from autograder.formats.text import format_truncated_list
from autograder.gradebook import download_cache
from autograder.gradebook.database import Database, set_setting, write_transaction
from autograder.gradebook.record import (
    Blob,
    append_fact,
    load_attempts,
    load_facts,
    load_policy,
    load_submitters,
    pack_cells,
    register_input,
    store_blob,
)
from autograder.gradebook.units import compute_unit_grades, find_unit, load_unit_record
from autograder.grades import facts
from autograder.grades.facts import AttemptOrigin, RecordedAttempt
from autograder.processes import map_in_workers
from autograder.results import Notice
from autograder.rosters.models import GradingUnit
from autograder.submissions.candidate_selection import parse_submission
from autograder.submissions.download import Download
from autograder.submissions.models import Attempt, Submission
from l2s.errors import InputError

# On these, a member's id names the same student in every download, whatever the groups are.
PLATFORMS_WITH_STUDENT_IDS = ("canvas", "blackboard", "folders")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StagedSubmission:
    """A submission whose cells are stored, but whose facts are not yet in the record."""

    submitter: facts.Submitter
    fingerprint: str
    attempts: Sequence[RecordedAttempt] = ()  # oldest first; a new one has the id 0
    receipts: Sequence[facts.Receipt] = ()
    fault: str | None = None  # the traceback, if the grader or the machine failed


class _ParsedAttempt(NamedTuple):
    fact: RecordedAttempt  # with its versions, notices and manifest
    blobs: list[Blob]  # the cells of its versions


def stage_download(
    db: Database, download: Download, reapply: bool, jobs: int = 1
) -> Iterator[StagedSubmission]:
    """Parse each new attempt. This appends no fact, and holds the write lock only briefly."""
    submitters = load_submitters(db)

    def match_submission(submission: Submission) -> StagedSubmission:
        known = submitters.get(submission.id)
        legacy_fingerprint = known.legacy_fingerprint if known else None
        submitter = facts.Submitter(
            submission.id, submission.name, submission.platform, legacy_fingerprint
        )
        staged = StagedSubmission(submitter, submission.fingerprint)
        try:
            return _match_attempts(db, staged, submission, reapply)
        except db.Error:  # the gradebook itself failed, which ends the run
            raise
        except Exception:
            return _add_fault(staged)

    def parse_attempts(item: tuple[int, StagedSubmission]) -> tuple[StagedSubmission, list[Blob]]:
        index, staged = item
        try:
            parsed = [
                _ParsedAttempt(fact, []) if fact.id else _parse_attempt(fact, attempt)
                for fact, attempt in zip(staged.attempts, download[index].attempts, strict=False)
            ]
        except Exception:
            return _add_fault(staged), []
        blobs = [blob for attempt in parsed for blob in attempt.blobs]
        return replace(staged, attempts=[attempt.fact for attempt in parsed]), blobs

    results = map_in_workers(parse_attempts, enumerate(map(match_submission, download)), jobs)
    with closing(results):
        for staged, blobs in tqdm(
            results, "Reading", len(download), leave=False, unit=" submissions", disable=None
        ):
            if blobs:
                with write_transaction(db):
                    for blob in blobs:
                        store_blob(db, blob)
            yield staged


def _add_fault(staged: StagedSubmission) -> StagedSubmission:
    """Return `staged` with the current exception as its fault. The next run tries again."""
    logger.debug("Reading %s failed.", staged.submitter.id, exc_info=True)
    return StagedSubmission(staged.submitter, staged.fingerprint, fault=traceback.format_exc())


def _match_attempts(
    db: Database, staged: StagedSubmission, submission: Submission, reapply: bool
) -> StagedSubmission:
    """Return `staged` with a fact for each attempt: the recorded one, or one with no versions."""
    recorded = {attempt.id: attempt for attempt in load_attempts(db, submission.id)}
    if reapply:  # files that only their recording orders are recorded again, as the latest
        receipts = load_facts(db, facts.Receipt, submission.id)
        kept_ids = {*list(recorded)[-1:], *(r.attempt_id for r in receipts if not r.is_from_staff)}
        recorded = {id: a for id, a in recorded.items() if a.order is not None or id in kept_ids}
    cached_ids = download_cache.find_attempt_ids(db, submission.id, staged.fingerprint)
    cached = [recorded[attempt_id] for attempt_id in cached_ids if attempt_id in recorded]
    # The fingerprint omits Canvas's attachment ids, which tell two uploads of one file apart.
    if [attempt.order for attempt in cached] == [attempt.order for attempt in submission.attempts]:
        return replace(staged, attempts=cached)
    by_identity = {
        (attempt.content_hash, attempt.order): attempt
        for attempt in recorded.values()
        if attempt.origin is AttemptOrigin.DOWNLOAD
    }
    attempts, receipts = [], []
    for attempt in submission.attempts:
        if known := by_identity.get((attempt.content_hash, attempt.order)):
            if known.received != attempt.received:
                receipts.append(facts.Receipt(known.id, attempt.received))
            attempts.append(known)
            continue
        fact = RecordedAttempt(
            submission.id,
            AttemptOrigin.DOWNLOAD,
            submission.platform,
            attempt.content_hash,
            attempt.order,
            attempt.received,
            feedback_key=attempt.feedback_key,
            predates_migration=staged.fingerprint == staged.submitter.legacy_fingerprint,
        )
        attempts.append(fact)
    return replace(staged, attempts=attempts, receipts=receipts)


def record_download(
    db: Database, download: Download, staged_submissions: Sequence[StagedSubmission]
) -> dict[str, list[RecordedAttempt]]:
    """Append what is new. Return the download's attempts, oldest first, by submitter."""
    submitters, attempts = load_submitters(db), {}
    for staged in staged_submissions:
        submitter_id = staged.submitter.id
        if staged.submitter != submitters.get(submitter_id):
            append_fact(db, staged.submitter, submitter_id)
        if staged.fault:
            download_cache.save_fault(db, submitter_id, staged.fingerprint, staged.fault)
        else:
            attempts[submitter_id] = _record_attempts(db, staged)
    notices = list(download.notices)
    if other_ids := sorted(submitters.keys() - {submission.id for submission in download}):
        listed = format_truncated_list(other_ids)
        notices.append(Notice(f"Not in the last download, and kept from an earlier one: {listed}."))
    set_setting(db, "notices", notices)
    return attempts


def register_download(
    db: Database, path: Path, download: Download, attempts: dict[str, list[RecordedAttempt]]
) -> bool:
    """Return whether this is a Moodle download that was not given before.

    Moodle dates a zip's entries at the download, which tells apart two zips of the same files.
    """
    if download[0].platform != "moodle":
        return False
    content = sorted((id, [a.content_hash for a in given]) for id, given in attempts.items())
    has_new_files = register_input(db, content)
    times = [upload.file.modified_time for submission in download for upload in submission.uploads]
    return register_input(db, content, times) if path.is_file() else has_new_files


def _record_attempts(db: Database, staged: StagedSubmission) -> list[RecordedAttempt]:
    submitter_id = staged.submitter.id
    for receipt in staged.receipts:
        append_fact(db, receipt, submitter_id)
    attempts = [
        attempt if attempt.id else replace(attempt, id=append_fact(db, attempt, submitter_id))
        for attempt in staged.attempts
    ]
    has_new_attempt = any(not attempt.id for attempt in staged.attempts)
    download_cache.clear_fault(db, submitter_id, None if has_new_attempt else staged.fingerprint)
    attempt_ids = [attempt.id for attempt in attempts]
    download_cache.save_attempt_ids(db, submitter_id, staged.fingerprint, attempt_ids)
    return attempts


def _parse_attempt(fact: RecordedAttempt, attempt: Attempt | Submission) -> _ParsedAttempt:
    parsed = parse_submission(attempt)
    blobs = {name: pack_cells(cells) for name, cells in parsed.notebooks.items()}
    versions = tuple(
        facts.NotebookVersion(
            name,
            blob.digest,
            name in parsed.unanswered,
            tuple(parsed.notebook_notices.get(name, ())),
        )
        for name, blob in blobs.items()
    )
    notebook_notices = {notice for version in versions for notice in version.notices}
    fact = replace(
        fact,
        versions=versions,
        notices=tuple(notice for notice in parsed.notices if notice not in notebook_notices),
        assignment_name=parsed.manifest.assignment if parsed.manifest else None,
    )
    return _ParsedAttempt(fact, list(blobs.values()))


def is_repair(path: Path, download: Download, student_id: str | None) -> bool:
    """Return whether `path` is one student's file that comes from no platform's download."""
    is_single_file = path.is_file() and path.suffix.lower() != ".zip" and len(download) == 1
    return bool(student_id) or (is_single_file and download[0].platform == "folders")


def record_repair(
    db: Database, path: Path, download: Download, student_id: str | None
) -> dict[str, list[RecordedAttempt]]:
    """Record a file that beats every earlier attempt of its student, and is as late as it."""
    if len(download) > 1:
        raise InputError(f"--student is for one student's files, and {path} has {len(download)}.")
    submission = download[0]
    submitter_id, unit = _identify_submitter(db, path, submission, student_id)
    fact = RecordedAttempt(submitter_id, AttemptOrigin.REPAIR, submission.platform, "")
    fact, blobs = _parse_attempt(fact, submission)
    for blob in blobs:
        store_blob(db, blob)
    record = load_unit_record(db, unit)
    for unit_submitter_id in unit.submitter_ids:
        download_cache.clear_fault(db, unit_submitter_id)
    if record.attempts and replace(record.attempts[-1], id=0) == fact:
        return {submitter_id: [record.attempts[-1]]}
    counted_ids = {
        grade.notebook.name: grade.attempt.id
        for student in compute_unit_grades(db, record, load_policy(db))[:1]
        for grade in student.notebooks
        if grade.attempt
    }
    versions = (replace(v, replaced_id=counted_ids.get(v.notebook)) for v in fact.versions)
    fact = replace(fact, versions=tuple(versions))
    return {submitter_id: [replace(fact, id=append_fact(db, fact, submitter_id))]}


def _identify_submitter(
    db: Database, path: Path, submission: Submission, student_id: str | None
) -> tuple[str, GradingUnit]:
    """Return whose file `path` is, and their unit. A directory with a class gains no student.

    The file is the named student's, unless the platform holds only their group's files.
    """
    submitters = load_submitters(db)
    candidate_ids: Sequence[str] = [student_id] if student_id else [submission.id]
    has_class = any(
        attempt.origin is not AttemptOrigin.REPAIR
        for submitter_id in submitters
        for attempt in load_attempts(db, submitter_id)
    )
    if has_class and not student_id:
        candidate_ids = [submission.id, path.resolve().parent.name]
    for candidate_id in candidate_ids:
        if unit := find_unit(db, candidate_id):
            platform = submitters[unit.submitter_ids[0]].platform
            if candidate_id in submitters or platform not in PLATFORMS_WITH_STUDENT_IDS:
                return unit.get_submitter_id(candidate_id), unit
            append_fact(db, facts.Submitter(candidate_id, candidate_id, platform), candidate_id)
            return candidate_id, unit
    if student_id:
        raise InputError(
            f"The gradebook has no student {student_id!r}: see the ids in its grades.csv. To add "
            "a student, put their files in a directory named by their id, and grade that."
        )
    if has_class:
        raise InputError(
            f"--out holds a class, and nothing identifies the student of {path.name}. Name them "
            "with --student ID, or grade it apart with another --out."
        )
    append_fact(db, facts.Submitter(submission.id, submission.name, "folders"), submission.id)
    return submission.id, GradingUnit((submission.id,), ())
