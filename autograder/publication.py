"""Recomputing the grades and writing the files, at the end of `l2s grade` and of `l2s mark`.

Marking also runs on Windows, so this must not import the sandbox's runner.
"""

from autograder.gradebook.changes import confirm_changes_reported
from autograder.gradebook.database import Database, open_gradebook
from autograder.gradebook.grade_updates import update_all_units
from autograder.output_directory import OutputDirectory
from autograder.reports.class_statistics import ClassStatistics
from autograder.reports.export import write_reports
from autograder.results import Notice


def export_grades(
    directory: OutputDirectory, since_change_id: int | None = None
) -> ClassStatistics:
    """Write the files of `directory`. Raise `DirectoryBusyError` while `l2s grade` runs."""
    with open_gradebook(directory) as db, directory.acquire_export_lock():
        return publish_grades(db, directory, [], since_change_id)


def publish_grades(
    db: Database,
    directory: OutputDirectory,
    notices: list[Notice],
    since_change_id: int | None = None,
    jobs: int = 1,
) -> ClassStatistics:
    """Write every file from current grades. The caller holds the directory's lock."""
    fact_id = update_all_units(db, directory)
    statistics = write_reports(db, directory, fact_id, notices, since_change_id, jobs)
    confirm_changes_reported(db)
    return statistics
