"""The grader's interface: from a notebook's cells to its scores, messages and notices."""

from collections.abc import Sequence
from pathlib import Path

from typing_extensions import Self

from autograder.grading.exercise_grader import ExerciseGrader
from autograder.grading.exercise_runner import ExerciseRunner
from autograder.grading.hidden_tests import DEFAULT_SEED
from autograder.results import NotebookResult
from autograder.sandbox.runner import Sandbox, Template
from l2s.answers.cells import Cell
from l2s.catalogue import get_notebooks
from l2s.checking.limits import MEMORY_BYTES


class NotebookGrader:
    """Grades notebooks in the sandbox. See `Sandbox` for the parameters after `seed`."""

    def __init__(
        self,
        jobs: int = 1,
        seed: str | int | None = None,
        isolate: bool = True,
        secrets: Sequence[Path] = (),
        user: str | None = None,
        memory: int = MEMORY_BYTES,
        preload_all: bool = False,
        template: Template | None = None,
    ) -> None:
        self.jobs = jobs  # the worker processes that `grade_versions` may start
        self._arguments = jobs, seed, isolate, secrets, user, memory, preload_all
        self._sandbox = Sandbox(isolate, secrets, user, memory, preload_all, template)
        self._runner = ExerciseRunner(self._sandbox, DEFAULT_SEED if seed is None else str(seed))

    def __reduce__(self) -> tuple[object, ...]:
        """Copy or pickle it for a worker, as a new grader that shares the loaded libraries."""
        return NotebookGrader, (*self._arguments, self._sandbox.template)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._sandbox.__exit__()

    def list_shared_descriptors(self) -> list[int]:
        """Return the file descriptors that a copy of this grader uses."""
        template = self._sandbox.template
        return [template.requests.fileno()] if template else []

    def warm_up(self, notebook: str) -> None:
        """Start the sandbox for `notebook`, without waiting for it."""
        self._sandbox.warm_up(get_notebooks()[notebook])

    def grade_notebook(
        self, notebook: str, cells: Sequence[Cell], previous: NotebookResult | None = None
    ) -> NotebookResult:
        return self.open_notebook(notebook, cells).grade_notebook(previous)

    def open_notebook(self, notebook: str, cells: Sequence[Cell]) -> ExerciseGrader:
        """Return the grader of one notebook, which reuses its runs between checks and grades."""
        return ExerciseGrader(self._runner, get_notebooks()[notebook], cells)
