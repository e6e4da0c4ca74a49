"""Scores a wrong answer by whether it has the main idea of its exercise.

An answer earns the points of the tests that it passes, moved into the range of its `Severity`:

    MINOR     It has the main idea.                 At least half
    MAJOR     It is an attempt without that idea.   A quarter to a third
    NO_WORK   It is not an attempt.                 Nothing

The bank gives the severity of a mistake that it knows, and the core tests that of any other.
"""

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from autograder.bank import MAJOR, MINOR, NO_WORK, get_wrong_variants
from autograder.grading.exercise_runner import EarlierPrograms, ExerciseRunner, HiddenTestRun
from autograder.grading.hidden_tests import get_hidden_tests
from autograder.grading.source_repairs import generate_repairs, is_missing_result
from autograder.reference_source import build_reference_program
from l2s.answers.statements import Statement
from l2s.catalogue import get_problems
from l2s.checking.diagnosis import Diagnosis
from l2s.checking.signatures import Signature, compute_signatures
from l2s.checking.values import matches_recorded

ATTEMPT_FRACTION = 1 / 4  # of the points
MIN_ATTEMPT_LENGTH = 1 / 3  # of the reference's length
NOTES = {
    MINOR: "The answer has the main idea, so it earns half of the points.",
    MAJOR: "The tests do not find the main idea, so this attempt earns a quarter to a third.",
    NO_WORK: "The answer does none of the exercise's work, so it earns no points.",
}


class PartialCredit(NamedTuple):
    score: float
    note: str = ""  # why the score is not the sum of the passed tests' points


def compute_partial_credit(
    runner: ExerciseRunner,
    exercise: str,
    program: Sequence[Statement],
    run: HiddenTestRun,
    diagnosis: Diagnosis | None,
    earlier: EarlierPrograms = None,
) -> PartialCredit:
    """Return the score of `program`, given its hidden `run` and its public `diagnosis`."""
    if diagnosis is None or run.is_right:
        return PartialCredit(run.score)
    # An answer that passes every public case and no hidden test has memorised those cases.
    if not run.score and not (diagnosis.failures and _is_attempt(exercise, program)):
        return PartialCredit(0)
    known_severities = {mistake["severity"] for mistake in diagnosis.mistakes}
    repaired_runs = (
        runner.run_hidden_tests(exercise, repaired, earlier)
        for repaired in _repair_program(exercise, program, diagnosis)
    )
    if NO_WORK.name in known_severities and diagnosis.equivalent_variants:
        severity = NO_WORK
    elif MAJOR.name in known_severities:
        severity = MAJOR
    elif (
        _has_main_idea(exercise, run)
        or _is_known_slip(runner, exercise, run, diagnosis)
        or any(_has_main_idea(exercise, repaired) for repaired in repaired_runs)
    ):
        severity = MINOR
    elif any(test.is_core for test in get_hidden_tests(exercise)):
        severity = MAJOR
    else:
        return PartialCredit(run.score)
    points = get_problems()[exercise].points
    minimum, maximum = (ATTEMPT_FRACTION, MAJOR.value[1]) if severity == MAJOR else severity.value
    score = max(run.score, round(minimum * points, 2))
    score = min(score, math.floor(100 * maximum * points + 1e-9) / 100)
    is_adjusted = abs(score - run.score) > 0.015  # by more than rounding
    return PartialCredit(score, NOTES[severity] if is_adjusted else "")


def _has_main_idea(exercise: str, run: HiddenTestRun) -> bool:
    """Return whether `run` passes the core tests, or every test if none is marked as core."""
    tests = zip(get_hidden_tests(exercise), run.results, strict=True)
    passed = [result.passed for test, result in tests if test.is_core]
    return all(passed) if passed else run.is_right


def _is_attempt(exercise: str, program: Sequence[Statement]) -> bool:
    """Return whether the answer reads most of its parameters, and is long enough to do work."""
    index = _find_definition(exercise, program)
    if index is None:
        return False
    definition = _parse_definition(program[index].source)
    names = _list_names(exercise, program)
    if isinstance(definition, ast.FunctionDef):
        is_read = [parameter.arg in names for parameter in definition.args.args]
        if 2 * sum(is_read) <= len(is_read):
            return False
    reference_names = _list_names(exercise, build_reference_program(exercise))
    return len(names) >= MIN_ATTEMPT_LENGTH * len(reference_names)


@lru_cache(maxsize=256)
def _parse_definition(source: str) -> ast.stmt:
    return ast.parse(source).body[0]


def _list_names(exercise: str, program: Sequence[Statement]) -> list[str]:
    """Return each use of a name in the answer and its helpers, except in a top-level `raise`."""
    other_exercises = get_problems().keys() - {exercise}
    return [
        node.id
        for statement in program
        if statement.kind == "definition" and other_exercises.isdisjoint(statement.binds)
        for part in getattr(_parse_definition(statement.source), "body", ())
        if not isinstance(part, ast.Raise)
        for node in ast.walk(part)
        if isinstance(node, ast.Name)
    ]


def _is_known_slip(
    runner: ExerciseRunner, exercise: str, run: HiddenTestRun, diagnosis: Diagnosis
) -> bool:
    """Return whether one `MINOR` variant gives all the answer's outputs, the hidden ones too."""
    names = tuple(m["name"] for m in diagnosis.mistakes if m["severity"] == MINOR.name)
    if len(names) != 1 or names != diagnosis.equivalent_variants:
        return False
    if all(is_missing_result(outcomes[0]) for outcomes in run.behaviour.values()):
        return False  # any code without a `return` behaves so
    expected = runner.get_reference_run(exercise).expected.behaviour
    variant_signatures = _run_variant(runner, exercise, names[0])
    try:
        return matches_recorded(variant_signatures, compute_signatures(expected, run.behaviour))
    except (TypeError, LookupError, RecursionError):  # the answer forged a malformed output
        return False


@lru_cache(maxsize=1024)
def _run_variant(runner: ExerciseRunner, exercise: str, name: str) -> dict[str, Signature] | None:
    """Return the hidden signatures of a wrong variant, or None if the bank no longer has it."""
    expected = runner.get_reference_run(exercise).expected.behaviour
    for variant in get_wrong_variants(exercise):
        if variant.name == name:
            program = build_reference_program(exercise, variant.source)
            behaviour = runner.run_hidden_tests(exercise, program).behaviour
            return compute_signatures(expected, behaviour) if behaviour else None
    return None


def _repair_program(
    exercise: str, program: Sequence[Statement], diagnosis: Diagnosis
) -> Iterator[list[Statement]]:
    index = _find_definition(exercise, program)
    if index is not None and diagnosis.failures:
        for source in generate_repairs(program[index].source, diagnosis.failures[0].actual):
            yield [*program[:index], replace(program[index], source=source), *program[index + 1 :]]


def _find_definition(exercise: str, program: Sequence[Statement]) -> int | None:
    """Return the index of the last statement of `program` that defines `exercise`."""
    indices = [
        index
        for index, statement in enumerate(program)
        if statement.kind == "definition" and exercise in statement.binds
    ]
    return max(indices, default=None)
