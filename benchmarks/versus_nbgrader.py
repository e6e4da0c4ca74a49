"""One generated class, graded by `l2s grade` and by stock `nbgrader autograde`.

Both run the same hidden tests on the same cores. Every answer is distinct, and none hangs.
`l2s grade` is short enough for one run to meet a slow moment of the machine, so it is run several
times before and after nbgrader, and the mean counts.
"""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import click
import nbformat
from measure import Cost, measure_command
from nbgrader.api import Gradebook

from course.release.build import write_nbgrader_course
from course.release.plan import plan_release
from course.settings import read_settings
from l2s.catalogue import get_required_notebooks
from tests.support.classes import generate_clean_class

JOBS = 2
NOTEBOOKS = list(get_required_notebooks())

Scores = dict[tuple[str, str], float]


def remove_experiments(notebook: nbformat.NotebookNode) -> None:
    """Keep the prose, the set-up cell, the answers and the tests."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    experiments = [cell for cell in code[1:] if "nbgrader" not in cell.metadata]
    notebook.cells = [cell for cell in notebook.cells if cell not in experiments]


def run_nbgrader(students: list[Path], directory: Path, experiments: bool) -> tuple[float, Scores]:
    """Return the seconds and scores of autograde. Each job has its own gradebook."""
    roots = [directory / str(job) for job in range(JOBS)]
    write_nbgrader_course(roots[0], plan_release(read_settings(), NOTEBOOKS))
    for root in roots[1:]:
        shutil.copytree(roots[0], root)
    for index, student in enumerate(students):
        for path in student.rglob("*.ipynb"):
            notebook = nbformat.read(path, 4)
            if not experiments:
                remove_experiments(notebook)
            target = roots[index % JOBS] / "submitted" / student.name / path.stem / path.name
            target.parent.mkdir(parents=True)
            nbformat.write(notebook, target)
    start = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as threads:
        list(
            threads.map(lambda root: measure_command("nbgrader", "autograde", "*", cwd=root), roots)
        )
    return time.perf_counter() - start, {
        key: score for root in roots for key, score in read_gradebook_scores(root).items()
    }


def read_gradebook_scores(root: Path) -> Scores:
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {
            (submission.student_id, grade.name.removesuffix("_tests")): grade.score
            for name in NOTEBOOKS
            for submission in gradebook.assignment_submissions(name)
            for grade in submission.notebooks[0].grades
            if grade.name.endswith("_tests")
        }


def run_l2s(download: Path, directory: Path) -> tuple[Cost, Scores]:
    """Return the cost and scores of grading `download` from cold."""
    with TemporaryDirectory(dir=directory) as output_directory:
        cost = measure_command(
            "l2s", "grade", download, "--out", output_directory, "--jobs", str(JOBS)
        )
        results = json.loads(Path(output_directory, "results.json").read_text(encoding="utf-8"))
    print(f"l2s grade: {cost.seconds:.1f} s; {cost.format_cpu_time()}", flush=True)
    return cost, {
        (student["id"], exercise["id"]): exercise["score"]
        for student in results["students"]
        for exercise in student["exercises"]
    }


@click.command()
@click.option("--students", default=30, help="The size of the class.")
@click.option("--whole", type=int, help="Give whole notebooks only this many of the students.")
@click.option("--mistakes", default=0.15, help="The fraction of answers that are wrong.")
@click.option("--runs", default=3, help="The runs of l2s grade before nbgrader's, and after.")
def main(students: int, whole: int | None, mistakes: float, runs: int) -> None:
    with TemporaryDirectory() as name:
        directory = Path(name)
        download = generate_clean_class(directory, students, mistakes, NOTEBOOKS).download
        all_students = sorted(download.iterdir())
        l2s_runs = [run_l2s(download, directory) for _ in range(runs)]
        nbgrader_runs = [
            (label, selected, *run_nbgrader(selected, directory / str(experiments), experiments))
            for label, selected, experiments in (
                ("nbgrader, experiments taken out", all_students, False),
                ("nbgrader, whole notebooks", all_students[:whole], True),
            )
            if selected
        ]
        l2s_runs += [run_l2s(download, directory) for _ in range(runs)]
    costs = [cost for cost, _ in l2s_runs]
    seconds_each = mean(cost.seconds for cost in costs) / students
    share = sum(cost.own_cpu_seconds for cost in costs) / sum(cost.cpu_seconds for cost in costs)
    print(f"l2s grade, mean: {seconds_each:.2f} s each, {share:.1%} in the coordinator")
    for label, selected, seconds, nbgrader_scores in nbgrader_runs:
        ids = {student.name for student in selected}
        keys = [key for key in l2s_runs[0][1] if key[0] in ids]
        agreeing_count = sum(
            all(scores[key] == nbgrader_scores.get(key) for _, scores in l2s_runs) for key in keys
        )
        print(
            f"{label}: {len(selected)} students, {seconds:.1f} s, "
            f"{seconds / len(selected):.2f} s each, "
            f"{seconds / len(selected) / seconds_each:.1f} times as "
            f"long; {agreeing_count} of {len(keys)} scores agree in every run"
        )


if __name__ == "__main__":
    main()
