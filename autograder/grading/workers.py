"""Grading of many notebooks in worker processes, each of which grades whole notebooks."""

import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from copy import copy
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Protocol, TypeVar, cast

from autograder.gradebook.record import parse_cells
from autograder.grading.notebook_grader import NotebookGrader
from autograder.processes import start_worker
from autograder.results import NotebookResult
from autograder.sandbox.protocol import find_library_level
from l2s.catalogue import get_given_imports, get_notebooks

Inputs = tuple[bytes, NotebookResult | None]  # the stored cells, and a previous result to reuse
GradingOutcome = tuple[NotebookResult, str | None]  # with the traceback, if the grader failed


class HasNotebook(Protocol):
    @property
    def notebook(self) -> str: ...


Version = TypeVar("Version", bound=HasNotebook)


def grade_versions(
    grader: NotebookGrader,
    versions: Sequence[Version],
    load_inputs: Callable[[Version], Inputs],
) -> Generator[tuple[Version, GradingOutcome], None, None]:
    """Yield each version's outcome. At most `grader.jobs` versions are loaded at once."""
    # Notebooks that need no large library come first, so that no core is idle while one loads.
    queues: dict[str, deque[Version]] = {}
    for version in sorted(versions, key=lambda version: _rank_notebook(version.notebook)):
        queues.setdefault(version.notebook, deque()).append(version)
    if min(grader.jobs, len(versions)) <= 1:
        for version in (version for queue in queues.values() for version in queue):
            yield version, _grade_safely(grader, version.notebook, *load_inputs(version))
        return
    running: dict[Connection, Version] = {}
    serve = partial(_serve_notebooks, grader)

    def assign_version(worker: Connection | None, previous_notebook: str = "") -> None:
        """Keep to one notebook, since a worker runs the reference and parses given cells once."""
        names = [name for name, queue in queues.items() if queue]
        if not names:
            return
        busy_names = [version.notebook for version in running.values()]
        name = min(names, key=lambda name: (name != previous_notebook, busy_names.count(name)))
        worker = worker or start_worker(serve, cleanup, grader.list_shared_descriptors)
        running[worker] = queues[name].popleft()
        with suppress(ConnectionError):  # `recv` reports that it has exited
            worker.send((name, *load_inputs(running[worker])))

    for name in queues.keys() & get_notebooks().keys():
        grader.warm_up(name)  # the workers share the libraries that it loads
    with ExitStack() as cleanup:
        for _ in range(grader.jobs):
            assign_version(None)
        while running:
            worker = cast(Connection, wait(running)[0])
            version = running.pop(worker)
            outcome = None
            with suppress(EOFError, ConnectionError):
                outcome = worker.recv()
            if outcome:
                assign_version(worker, version.notebook)
            else:  # outside an `except`, whose exception a fork would add to all its tracebacks
                outcome = NotebookResult(version.notebook, (), {}), "Its worker process was killed."
                assign_version(None)
            yield version, outcome


def _rank_notebook(name: str) -> tuple[int, str]:
    notebook = get_notebooks().get(name)
    return find_library_level(get_given_imports(notebook)) if notebook else 0, name


def _serve_notebooks(grader: NotebookGrader, connection: Connection) -> None:
    with copy(grader) as own_grader:
        while True:
            connection.send(_grade_safely(own_grader, *connection.recv()))


def _grade_safely(
    grader: NotebookGrader, notebook: str, cells: bytes, previous: NotebookResult | None
) -> GradingOutcome:
    try:
        return grader.grade_notebook(notebook, parse_cells(cells), previous), None
    except Exception:
        return NotebookResult(notebook, (), {}), traceback.format_exc()
