"""Declares requirements, and runs an answer on their cases."""

import errno
import inspect
import io
import linecache
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from random import Random
from types import FrameType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from l2s.catalogue import get_notebook_for_problem, get_problems, import_public_modules
from l2s.checking.values import MAX_TEXT, JsonValue, to_json_value

if TYPE_CHECKING:  # only a run of the probes needs numpy, whose import slows every command
    import numpy as np

PUBLIC_SEED = "public"
MAX_PRINTED_CHARACTERS = 800

Answer: TypeAlias = Callable[..., Any]
Outcome: TypeAlias = dict[str, JsonValue]
"""The result of one case: `given` and `seen`, or the fields of `serialize_exception`.

If the probe failed after the answer had returned, `returned` is the type name of that value.
An exception within `describe_input` also has `given`.
On a public case, `printed` is the start of the answer's standard output, if it had any.
"""
Behaviour: TypeAlias = dict[str, list[Outcome]]
"""For each requirement, the outcomes of its cases in order, up to the first exception."""


@dataclass(frozen=True)
class Case:
    """The parameters from which a probe builds one input."""

    size: int
    draw: Random  # not numpy's generator, whose streams may differ between numpy versions
    held_out: JsonValue = None  # the inputs that a `holds_out` function supplies, if any

    def rng(self) -> "np.random.Generator":
        """Return a new generator for the answer, whose draws do not affect later inputs."""
        import numpy as np

        return np.random.default_rng(self.draw.getrandbits(64))


class Example(NamedTuple):
    given: str  # a description of the input, from which a student can trace the case by hand
    seen: Any  # the answer's output or recorded calls


Probe: TypeAlias = Callable[[Answer, Case], Example]
Function = TypeVar("Function", bound=Callable[..., Any])
Picture: TypeAlias = Callable[[JsonValue, JsonValue], object]


@dataclass(frozen=True)
class Requirement:
    title: str
    probe: Probe
    sizes: Sequence[int]
    picture: Picture | None
    depends_on: Sequence[str] = ()


class Complaint(Exception):
    """Raised by a probe or a test double. The student sees its message verbatim."""


_requirements: dict[str, dict[str, Requirement]] = defaultdict(dict)


def requirement(
    exercise: str,
    title: str,
    sizes: Sequence[int] = (1, 2, 2, 3, 3, 4, 5, 6),
    picture: Picture | None = None,
    name: str | None = None,
    depends_on: Sequence[str] = (),
) -> Callable[[Function], Function]:
    """Register the decorated function as a probe of `exercise`, with one case for each size.

    A probe takes the answer and a `Case`, and returns an `Example`. A function that takes only a
    `Case` returns the answer's arguments instead: a tuple of them, or the only one.

    `name` defaults to the function's name without a `probe_` prefix. It seeds the cases, and is
    the key in `seen`.
    `depends_on` names the requirements whose failure also changes this probe's output. While one
    of those fails, a failed check shows that one instead.
    """

    def register_probe(function: Function) -> Function:
        takes_answer = len(inspect.signature(function, follow_wrapped=False).parameters) > 1
        probe = function if takes_answer else partial(_call_with_arguments, exercise, function)
        registered = Requirement(title, probe, sizes, picture, depends_on)
        _requirements[exercise][name or function.__name__.removeprefix("probe_")] = registered
        return function

    return register_probe


def _call_with_arguments(
    exercise: str, generate_arguments: Callable[[Case], Any], answer: Answer, case: Case
) -> Example:
    generated = generate_arguments(case)
    arguments = generated if type(generated) is tuple else (generated,)
    given = f"{exercise}({', '.join(map(repr, arguments))})"  # before the answer can mutate them
    return Example(given, answer(*arguments))


def get_requirements(exercise: str) -> dict[str, Requirement]:
    """Return the requirements by name. A module that is named after another exercise is skipped."""
    notebook = get_notebook_for_problem(exercise)
    other_exercises = frozenset(problem.id for problem in notebook.exercises) - {exercise}
    import_public_modules(notebook.name, "probes", other_exercises)
    return _requirements[exercise]


def list_exercises() -> set[str]:
    """Return the exercises for which a probe has been registered so far."""
    return {exercise for exercise, requirements in _requirements.items() if requirements}


def limited(function: Answer, calls: int, what: str) -> Answer:
    """Wrap `function` to raise a `Complaint` that names `what` after more than `calls` calls."""
    remaining_calls = calls

    def call_with_limit(*args: Any, **kwargs: Any) -> Any:
        nonlocal remaining_calls
        remaining_calls -= 1
        if remaining_calls < 0:
            raise create_loop_complaint(what)
        return function(*args, **kwargs)

    return call_with_limit


def create_loop_complaint(what: str) -> Complaint:
    return Complaint(f"Your code called {what} far too often. Does its loop ever end?")


def format_call(function: str, **arguments: Any) -> str:
    """Return the source of a call that a student can paste into a cell, as an `Example.given`."""

    def format_argument(value: Any) -> str:
        if not hasattr(value, "tolist"):
            return repr(value)
        constructor = "torch.tensor" if hasattr(value, "requires_grad") else "np.array"
        return f"{constructor}({value.tolist()})"

    parts = [f"{name}={format_argument(value)}" for name, value in arguments.items()]
    return f"{function}({', '.join(parts)})"


@contextmanager
def describe_input(given: str) -> Iterator[None]:
    """Show `given` with an exception from this block, for a probe that tries several inputs."""
    try:
        yield
    except Exception as error:
        vars(error).setdefault("l2s_given", given)
        raise


def run_probes(exercise: str, answer: Answer, seed: str, held_out: JsonValue = None) -> Behaviour:
    """Run `answer` on every case of every requirement, and capture its standard output.

    The output is kept only for `PUBLIC_SEED`, because it could reveal hidden inputs.
    """

    def run_requirement(name: str, required: Requirement) -> Iterator[Outcome]:
        for index, size in enumerate(required.sizes):
            case = Case(size, Random(f"{seed} {exercise} {name} {index}"), held_out)
            with redirect_stdout(_BoundedOutput()) as output:
                outcome = _run_case(required.probe, answer, case)
            if seed == PUBLIC_SEED and output.text:
                outcome["printed"] = output.text
            yield outcome
            if "raised" in outcome:
                return

    requirements = get_requirements(exercise)
    return {name: list(run_requirement(name, requirements[name])) for name in requirements}


class _BoundedOutput(io.TextIOBase):
    """A text stream that keeps the first `MAX_PRINTED_CHARACTERS` characters written to it."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text[: MAX_PRINTED_CHARACTERS - len(self.text)]
        return len(text)


def _run_case(probe: Probe, answer: Answer, case: Case) -> Outcome:
    returned_types: list[str] = []

    def call_answer(*args: Any, **kwargs: Any) -> Any:
        result = answer(*args, **kwargs)
        returned_types.append(type(result).__name__)
        return result

    try:
        given, seen = probe(answer if isinstance(answer, type) else call_answer, case)
        return {"given": given, "seen": to_json_value(seen)}
    except (Exception, SystemExit) as error:
        outcome = serialize_exception(error)
        if returned_types and "line_number" not in outcome:
            outcome["returned"] = returned_types[-1]
        if "l2s_given" in vars(error):
            outcome["given"] = str(vars(error)["l2s_given"])
        return outcome


def serialize_exception(error: BaseException) -> Outcome:
    """Return the fields of `error`, all of them strings.

    `raised` is its type name and `message` its text. The fields of `find_student_location` are
    present if the traceback includes notebook code. `module` names the module that could not be
    imported or that lacks an attribute, and `name` is the undefined name of a `NameError`.
    `errno` is the symbolic code of an `OSError`.
    """
    outcome: Outcome = {"raised": type(error).__name__, "message": str(error)}
    if isinstance(error, SyntaxError) and error.text:
        outcome["message"] = error.msg
        outcome |= {"line_number": error.lineno, "source_line": error.text.strip()}
    else:
        outcome |= find_student_location(traceback.walk_tb(error.__traceback__))
    if isinstance(error, ImportError) and error.name:
        outcome["module"] = error.name
    elif isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        outcome["module"] = error.obj.__name__
    elif isinstance(error, NameError) and error.name:
        outcome["name"] = error.name
    elif isinstance(error, OSError) and error.errno and error.errno in errno.errorcode:
        outcome["errno"] = errno.errorcode[error.errno]
    return {key: str(value)[:MAX_TEXT] for key, value in outcome.items()}


def find_student_location(stack: Iterable[tuple[FrameType, int]]) -> dict[str, str]:
    """Return the `function`, `line_number` and `source_line` of the innermost notebook frame.

    `stack` lists the outermost frame first. The result is empty if it has no notebook frame.
    Where one exercise calls another, the location is that call: the other has its own check.
    """
    location, exercises = {}, set()
    for frame, line_number in stack:
        if frame.f_globals.get("__name__") == "__main__" and "__file__" not in frame.f_globals:
            exercises |= get_problems().keys() & {frame.f_code.co_name}
            if len(exercises) > 1:
                break
            source_line = linecache.getline(frame.f_code.co_filename, line_number)
            location = {
                "function": frame.f_code.co_name,
                "line_number": str(line_number),
                "source_line": source_line.strip()[:MAX_TEXT],
            }
    return location
