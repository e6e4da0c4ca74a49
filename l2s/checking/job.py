"""A job: one answer's program, run on one set of cases, outside its notebook."""

import io
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, TypeAlias

from l2s.answers.loading import execute_program
from l2s.answers.statements import Statement
from l2s.catalogue import get_problems
from l2s.checking.diagnosis import diagnose_behaviour
from l2s.checking.probe import (
    PUBLIC_SEED,
    Answer,
    Behaviour,
    Outcome,
    run_probes,
    serialize_exception,
)
from l2s.checking.recording import load_recording
from l2s.checking.values import JsonValue, to_json_value

NOTEBOOK_MODULE = "l2s.checking.notebook"

ProgramSource: TypeAlias = list[tuple[str, int]]
"""The source of each statement, with its line number in its cell."""


@dataclass(frozen=True)
class Job:
    exercise: str
    program: ProgramSource
    seed: str
    held_out: JsonValue = None
    earlier: dict[str, ProgramSource] = field(default_factory=dict)  # what `earlier()` loads
    expression: str = ""  # if set, its value replaces the probes' outputs, under "expression"


@dataclass(frozen=True)
class JobResult:
    behaviour: Behaviour = field(default_factory=dict)  # empty if the answer was never defined
    load_errors: list[Outcome] = field(default_factory=list)
    stopped: str = ""  # why it did not finish, as words that follow the exercise's name
    stopped_in_setup: bool = False  # whether that was before the answer was first called

    @property
    def errors(self) -> list[Outcome]:
        """The exceptions of the set-up, and then those of the cases."""
        outcomes = (outcome for cases in self.behaviour.values() for outcome in cases)
        return [*self.load_errors, *(outcome for outcome in outcomes if "raised" in outcome)]


Runner: TypeAlias = Callable[[Job], JobResult]


def serialize_program(statements: Sequence[Statement]) -> ProgramSource:
    return [(statement.source, statement.line) for statement in statements]


def run_job(job: Job) -> JobResult:
    """Run `job` in this process, with no isolation."""
    with JobEnvironment() as environment:
        return environment.run_job(job)


class JobEnvironment(ExitStack):
    """The state in which a job starts. It serves one job, or one in each fork of this process.

    With `directory`, the job owns the process: its namespace becomes `__main__`, and the
    student's files are written to and imported from `directory`.
    """

    def __init__(self, directory: Path | None = None) -> None:
        super().__init__()
        self._directory = directory
        self._earlier_programs: dict[str, ProgramSource] = {}
        self._errors: list[BaseException] = []
        main_module = ModuleType("__main__")
        self._namespace = vars(main_module)
        if directory:
            sys.modules["__main__"] = main_module
            sys.path.insert(0, str(directory))
            sys.dont_write_bytecode = True  # a file rewritten within a second must be reread
        _seed_global_generators()
        self.enter_context(redirect_stdout(_NullOutput()))
        self.enter_context(redirect_stderr(_NullOutput()))
        self.enter_context(_replace_notebook_functions(self._load_earlier))

    def run_job(self, job: Job, on_setup_end: Callable[[], object] = lambda: None) -> JobResult:
        self._earlier_programs = job.earlier
        errors = execute_program(job.program, self._directory, self._namespace)[1]
        load_errors = [serialize_exception(error) for error in self._errors + errors]
        if job.exercise not in self._namespace:
            return JobResult(load_errors=load_errors)
        on_setup_end()
        if job.expression:
            outcome = _evaluate_expression(job.expression, self._namespace)
            return JobResult({"expression": [outcome]}, load_errors)
        answer = self._namespace[job.exercise]
        return JobResult(run_probes(job.exercise, answer, job.seed, job.held_out), load_errors)

    def _load_earlier(self, exercise: str) -> Answer:
        def raise_unavailable(*args: Any, **kwargs: Any) -> NoReturn:
            raise NotImplementedError(f"there is no right {exercise} in an earlier notebook")

        program = self._earlier_programs.get(exercise, [])
        namespace, errors = execute_program(program, self._directory)
        self._errors += errors
        answer = namespace.get(exercise, raise_unavailable)
        answer.__name__ = exercise
        return answer


def _evaluate_expression(expression: str, namespace: dict[str, Any]) -> Outcome:
    try:
        return {"given": "", "seen": to_json_value(eval(expression, namespace))}
    except (Exception, SystemExit) as error:
        return serialize_exception(error)


class _NullOutput(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _seed_global_generators() -> None:
    """Make an answer that uses a global generator get the same grade every time."""
    import numpy as np

    random.seed(0)
    np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


@contextmanager
def _replace_notebook_functions(earlier: Callable[[str], Answer]) -> Iterator[None]:
    """Provide a `check`, `ready` and `earlier` that need no kernel, thread or notebook file."""

    def ready(*answers: Answer) -> bool:
        return all(map(_passes_public_checks, answers))

    replacement = ModuleType(NOTEBOOK_MODULE)
    vars(replacement).update(check=ready, ready=ready, earlier=earlier)
    original = sys.modules.get(NOTEBOOK_MODULE)
    sys.modules[NOTEBOOK_MODULE] = replacement
    try:
        yield
    finally:
        sys.modules.pop(NOTEBOOK_MODULE, None)
        if original:
            sys.modules[NOTEBOOK_MODULE] = original


def _passes_public_checks(answer: Answer) -> bool:
    exercise = getattr(answer, "__name__", "")
    if exercise not in get_problems():  # a lambda or a partial, under the exercise's name
        names = vars(sys.modules["__main__"])
        exercise = next((name for name in get_problems() if names.get(name) is answer), "")
    return bool(exercise) and not (
        diagnose_behaviour(
            load_recording(exercise), run_probes(exercise, answer, PUBLIC_SEED)
        ).failures
    )
