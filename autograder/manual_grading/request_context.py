"""What a request handler needs: the server's shared state, the gradebook and validated fields."""

import json
from dataclasses import dataclass, field
from typing import Any, TypeVar

from flask import abort, current_app, g, request

from autograder.gradebook.database import Database, open_gradebook
from autograder.gradebook.marker_sessions import SessionStore
from autograder.gradebook.marks import MarkState, list_answer_ids, load_mark_state
from autograder.gradebook.questions import load_questions
from autograder.gradebook.record import load_policy
from autograder.manual_grading.answer_queue import SimilarityRanks, get_student_key
from autograder.output_directory import OutputDirectory
from autograder.rubrics import Question
from l2s.catalogue import Problem

T = TypeVar("T")


@dataclass(frozen=True)
class ServerState:
    directory: OutputDirectory
    sessions: SessionStore
    first_change_id: int  # the last grade change before this server started
    similarity_ranks: SimilarityRanks = field(default_factory=SimilarityRanks)
    ids_by_key: dict[str, str] = field(default_factory=dict)  # of each pseudonym seen so far


def get_server_state() -> ServerState:
    return current_app.extensions["l2s"]


def get_database() -> Database:
    """Return this request's connection to the gradebook."""
    if "db" not in g:
        g.db = g.exit_stack.enter_context(open_gradebook(get_server_state().directory))
    return g.db


def list_problems() -> list[Problem]:
    """Return the assigned problems that carry points."""
    notebooks = load_policy(get_database()).notebooks
    return [problem for notebook in notebooks for problem in notebook.problems if problem.points]


def find_problem(problem_id: str, is_written: bool) -> Problem:
    for problem in list_problems():
        if (problem.id, problem.written) == (problem_id, is_written):
            return problem
    abort(404, f"This assignment has no {'question' if is_written else 'exercise'} {problem_id}.")


def load_question(problem: Problem) -> Question:
    return load_questions(get_database(), [problem])[problem.id]


def find_student_id(key: str) -> str:
    """Return the id of the student whose pseudonym is `key`."""
    answer_ids = list_answer_ids(get_database())
    ids_by_key = dict(zip(map(get_student_key, answer_ids), answer_ids, strict=True))
    get_server_state().ids_by_key.update(ids_by_key)
    if key not in ids_by_key:
        abort(404, f"The gradebook has no student with the key {key}.")
    return ids_by_key[key]


def find_mark_state(problem: Problem, key: str) -> MarkState:
    """Return the current mark on `problem` of the student whose pseudonym is `key`."""
    student_id = get_server_state().ids_by_key.get(key) or find_student_id(key)
    state = load_mark_state(get_database(), problem.id, student_id)
    if not state:
        abort(404, f"l2s grade has not reached this answer to {problem.number} yet.")
    return state


def validate_json_body() -> None:
    """Refuse a body that cannot be parsed or stored, before a handler reads its fields."""
    try:
        json.dumps(request.get_json(), ensure_ascii=False).encode()
    except RecursionError:
        abort(400, "The request's JSON is nested too deeply.")
    except UnicodeEncodeError:
        abort(400, "A text contains an unpaired surrogate, such as half of an emoji. Delete it.")


def get_strings(name: str) -> tuple[str, ...]:
    """Return a field of the request's JSON that is a list of strings."""
    values = tuple(get_field(name, list))
    if not all(isinstance(value, str) for value in values):
        abort(400, f"The field {name} must be a list of strings.")
    return values


def get_field(name: str, expected_type: type[T], source: Any = None) -> T:
    """Return a field of `source`, by default the request's JSON. A missing field is empty."""
    fields = request.get_json() if source is None else source
    if not isinstance(fields, dict):
        abort(400, "The request must be a JSON object.")
    value = fields.get(name)
    if value is None:
        return expected_type()
    if not isinstance(value, expected_type):
        abort(400, f"The field {name} must be of type {expected_type.__name__}.")
    return value
