"""Declares the hidden tests, and runs them on the outputs of an answer's probes."""

import inspect
import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from autograder.results import HiddenTestResult
from l2s.catalogue import get_problems, import_private_modules
from l2s.checking.probe import Behaviour, get_requirements
from l2s.checking.values import JsonValue, matches_expected

DEFAULT_SEED = "5c1f0e7b9a42d3686be0"

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class HiddenTest:
    title: str
    function: Callable[..., None]
    weight: float
    is_core: bool
    parameters: tuple[str, ...] = ("seen", "expected")


class Equal(HiddenTest):
    """A test that passes if the answer's outputs on each of `requirements` are the reference's."""

    def __init__(self, title: str, *requirements: str, weight: float = 1, core: bool = False):
        def compare_outputs(seen: ObservedOutputs, expected: ExpectedOutputs) -> None:
            assert_equal_outputs(seen, expected, *requirements)

        super().__init__(title, compare_outputs, weight, core)


_tests: dict[str, list[HiddenTest]] = defaultdict(list)
_held_out_generators: dict[str, Callable[[str], tuple[JsonValue, Any]]] = {}


def register_tests(exercises: str | Sequence[str], *tests: HiddenTest) -> None:
    """Add `tests` to one exercise or several. Its points are divided in ratio to the weights."""
    for exercise in [exercises] if isinstance(exercises, str) else exercises:
        _tests[exercise] += tests


def grades(exercise: str, weight: float = 1, core: bool = False) -> Callable[[Function], Function]:
    """Register a test function that earns a fraction of `exercise`'s points, in ratio to `weight`.

    A `core` test checks the exercise's main idea, and tolerates minor errors. A wrong answer with
    no recognised mistake earns at least half if it passes every core test, else at most a third.
    """

    def register_test(test: Function) -> Function:
        words = test.__name__.removeprefix("test_").replace("_", " ")
        title, parameters = words[0].upper() + words[1:], tuple(inspect.signature(test).parameters)
        register_tests(exercise, HiddenTest(title, test, weight, core, parameters))
        return test

    return register_test


def holds_out(exercise: str) -> Callable[[Function], Function]:
    """Register a function that maps the seed to (inputs for the probes, a key for the tests)."""

    def register_generator(generator: Function) -> Function:
        _held_out_generators[exercise] = generator
        return generator

    return register_generator


def get_hidden_tests(exercise: str) -> list[HiddenTest]:
    """Return the tests of `exercise`: by default one for each requirement, of equal weight."""
    import_private_modules(get_problems()[exercise].notebook, "hidden_tests")
    return _tests.get(exercise) or [
        Equal(required.title.removesuffix("."), name)
        for name, required in get_requirements(exercise).items()
    ]


def list_exercises() -> set[str]:
    """Return the exercises for which a test or held-out data has been registered so far."""
    return {*_tests, *_held_out_generators}


def get_held_out_data(exercise: str, seed: str) -> tuple[JsonValue, Any]:
    """Return the inputs and key of `exercise`'s `holds_out` function, or two Nones."""
    get_hidden_tests(exercise)
    generator = _held_out_generators.get(exercise)
    inputs, key = generator(seed) if generator else (None, None)
    return json.loads(json.dumps(inputs)), key  # the probes get JSON values, wherever they run


class ObservedOutputs:
    """Maps each requirement to an answer's outputs, one for each case."""

    def __init__(self, behaviour: Behaviour) -> None:
        self.behaviour = behaviour
        self.accessed_requirements: set[str] = set()

    def __getitem__(self, requirement: str) -> list[JsonValue]:
        self.accessed_requirements.add(requirement)
        outcomes = self.behaviour[requirement]
        if errors := [outcome for outcome in outcomes if "seen" not in outcome]:
            raise AssertionError(f"{errors[0]['raised']}: {errors[0]['message']}")
        return [outcome["seen"] for outcome in outcomes]

    def get_case(self, requirement: str, index: int) -> JsonValue:
        """Return the output of one case, even if a later case raised an exception."""
        self.accessed_requirements.add(requirement)
        return self.behaviour[requirement][index]["seen"]


class ExpectedValues(list[JsonValue]):
    """A list that equals any outputs that match it, up to rounding and sampling error."""

    def __eq__(self, other: object) -> bool:
        return matches_expected(list(self), other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class ExpectedOutputs(ObservedOutputs):
    """Maps each requirement to the reference answer's outputs."""

    def __getitem__(self, requirement: str) -> ExpectedValues:
        return ExpectedValues(super().__getitem__(requirement))


def assert_equal_outputs(
    seen: ObservedOutputs, expected: ExpectedOutputs, *requirements: str
) -> None:
    for requirement in requirements:
        assert seen[requirement] == expected[requirement], requirement


def run_hidden_tests(
    exercise: str, seen: ObservedOutputs, expected: ExpectedOutputs, key: Any
) -> tuple[HiddenTestResult, ...]:
    """Return the result of each hidden test."""
    fixtures = {"seen": seen, "expected": expected, "key": key}
    tests = get_hidden_tests(exercise)
    points_per_weight = get_problems()[exercise].points / sum(test.weight for test in tests)
    results = []
    for test in tests:
        try:
            test.function(*(fixtures[name] for name in test.parameters))
            passed = True
        except Exception:  # outputs of the wrong shape fail a test
            passed = False
        results.append(HiddenTestResult(test.title, passed, test.weight * points_per_weight))
    return tuple(results)


def sum_points(results: tuple[HiddenTestResult, ...]) -> float:
    return round(sum(result.points for result in results if result.passed), 2)


if not __debug__:
    raise SystemExit("The hidden tests use `assert`, so grading cannot run under `python -O`.")
