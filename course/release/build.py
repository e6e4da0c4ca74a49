"""Building everything that a course hands out or uploads."""

import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from autograder.progress import show_progress
from course.release.gradescope import write_gradescope_zip
from course.release.handout import build_staff_inputs, build_student_inputs, write_handout
from course.release.nbgrader_course import write_nbgrader_course
from course.release.notebooks import build_solved_notebook
from course.release.output_sync import sync_build_output
from course.release.plan import ReleasePlan, plan_release
from course.release.student_bundle import write_bundle
from course.settings import read_settings

logger = logging.getLogger(__name__)


def build_course(output_directory: Path, plan: ReleasePlan | None = None) -> list[str]:
    """Build `plan`, by default the whole course. Return notices about files that were edited."""
    plan = plan or plan_release(read_settings())
    steps = (_write_student_files, _write_staff_files, _write_nbgrader_course)
    with (
        TemporaryDirectory() as temporary_directory,
        show_progress("Building", len(steps), "steps") as bar,
    ):
        for step in steps:
            logger.debug("Running %s", step.__name__)
            step(Path(temporary_directory), plan)
            bar.update()
        return sync_build_output(Path(temporary_directory), output_directory)


def _write_student_files(directory: Path, plan: ReleasePlan) -> None:
    write_handout(directory / "handout.pdf", build_student_inputs(plan))
    write_bundle(directory / "student", plan, directory / "handout.pdf")
    shutil.make_archive(str(directory / "student"), "zip", directory, "student")


def _write_staff_files(directory: Path, plan: ReleasePlan) -> None:
    (directory / "solved").mkdir()
    for notebook in plan.notebooks:
        solved = build_solved_notebook(notebook.name, plan.get_assignment(notebook))
        nbformat.write(solved, directory / "solved" / f"{notebook.name}.ipynb")
    write_handout(directory / "handout-staff.pdf", build_staff_inputs(plan))
    write_gradescope_zip(directory / "gradescope.zip", plan.notebooks)


def _write_nbgrader_course(directory: Path, plan: ReleasePlan) -> None:
    write_nbgrader_course(directory / "nbgrader", plan)
