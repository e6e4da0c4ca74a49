"""`l2s grade`."""

import gc
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from course.cpu_count import count_usable_cores
from l2s.cli import INPUT_FILE, create_output_option

GC_THRESHOLD = 20_000  # new objects between collections: grading creates few cycles
GRADER_FAILED_EXIT_CODE = 3  # 1 and 2 mean that nothing was graded

trust_option = click.option(
    "--trust-submissions", is_flag=True, help="Run students' code with no sandbox."
)


def create_jobs_option(description: str) -> Callable[[Any], Any]:
    """Return the `--jobs` option of a command that runs students' code."""
    return click.option(
        "--jobs",
        type=click.IntRange(min=1),
        default=count_usable_cores,
        metavar="N",
        help=f"{description}  [default: the usable cores]",
    )


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@create_output_option("graded", "The directory for this assignment's grades.")
@click.option(
    "--assignment",
    metavar="NAME",
    help="The assignment of course.toml.  [default: the one that the submissions name]",
)
@click.option("--roster", type=INPUT_FILE, help="The platform's export of the class, to fill in.")
@click.option("--column", metavar="NAME", help="The roster's column for the grades.")
@click.option(
    "--notebook",
    "notebooks",
    multiple=True,
    metavar="N",
    help="A notebook that counts; repeat it for more.  [default: those the class handed in]",
)
@click.option("--student", metavar="ID", help="The student whose files PATH replaces.")
@click.option("--due", metavar="TIME", help='Such as "2027-02-01 23:59", or "none".')
@click.option(
    "--late-penalty",
    type=float,
    metavar="PERCENT",
    help="Taken off for each day begun.  [default: 0]",
)
@click.option(
    "--extensions", type=INPUT_FILE, help="Students' own due dates, in columns id and due."
)
@click.option(
    "--groups", type=INPUT_FILE, help="Who shares a grade: columns id and group, or an export."
)
@click.option(
    "--times", type=INPUT_FILE, help="Submission times: columns id and time, or from `l2s times`."
)
@click.option(
    "--reapply",
    is_flag=True,
    help="Count the download and tables as the newest, even if they were given before.",
)
@click.option(
    "--accept-changes",
    is_flag=True,
    help="Grade with another version of a notebook than this directory was graded with.",
)
@click.option("--seed", metavar="TEXT", help="Draw other inputs for the hidden tests.")
@create_jobs_option("How many notebooks are graded at once.")
@trust_option
def grade(
    path: Path, output_directory: Path, jobs: int, trust_submissions: bool, **flags: Any
) -> None:
    """Grade a download, a directory of students or one notebook.

    Run it again to add late work or apply changed tests. The directory keeps every attempt, mark
    and setting. It exits with 3 if the grader failed on anyone.
    """
    gc.set_threshold(GC_THRESHOLD)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's idle threads would spin on every core
    from autograder.assignment.options import GradeOptions
    from autograder.formats.text import format_count
    from autograder.grades.models import StudentStatus
    from autograder.notebook_source import load_all_questions
    from autograder.pipeline import grade_class
    from autograder.reports.summary import format_run_summary
    from course.settings import read_course_rules

    options, course = GradeOptions(**flags), read_course_rules()
    summary = grade_class(
        path, output_directory, options, course, jobs, not trust_submissions, load_all_questions()
    )
    statistics, student_count = summary.statistics, len(summary.statistics.students)
    is_partial = summary.tested_count < student_count
    suffix = f": {summary.tested_count:,} graded now, the rest as before" if is_partial else ""
    click.echo(f"{format_count(student_count, 'student')}{suffix}.")
    click.echo("\n".join(format_run_summary(summary.directory, statistics)))
    if statistics.count_status(StudentStatus.GRADER_FAILED):
        raise SystemExit(GRADER_FAILED_EXIT_CODE)
