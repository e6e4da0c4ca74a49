"""The reference answers as text. Grading never imports them, so no sandbox inherits them."""

import ast
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import solutions
from l2s.answers.cells import Cell
from l2s.answers.slicing import AnswerExtractor
from l2s.answers.statements import Statement
from l2s.catalogue import Notebook, get_notebook_for_problem
from l2s.errors import InputError

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


@cache
def _parse_solutions(module: str) -> list[tuple[ast.stmt, str]]:
    """Return each top-level statement of `solutions/<module>.py`, with its source."""
    text = Path(solutions.__file__).with_name(f"{module}.py").read_text(encoding="utf-8")
    lines = text.splitlines(keepends=True)
    statements = []
    for node in ast.parse(text).body:
        first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        statements.append((node, "".join(lines[first_line - 1 : node.end_lineno])))
    return statements


@cache
def get_given_imports(notebook: Notebook) -> str:
    """Return the imports that the answers need, which start the notebook's set-up cell."""
    statements = _parse_solutions(notebook.module)
    return "".join(
        text for node, text in statements if isinstance(node, ast.Import | ast.ImportFrom)
    )


def split_reference_source(exercise: str) -> tuple[str, str]:
    """Return the given head (signature, docstring, given lines) and the solution body."""
    module = get_notebook_for_problem(exercise).module
    for node, text in _parse_solutions(module):
        if getattr(node, "name", None) == exercise and text.count(BEGIN) == 1 and END not in text:
            head, body = text.split(f"    {BEGIN}\n")
            return head, body
    raise InputError(
        f"solutions/{module}.py must define {exercise}, ending in one block "
        f"between {BEGIN} and {END}."
    )


def get_reference_source(exercise: str) -> str:
    return "".join(split_reference_source(exercise))


def get_delimited_source(exercise: str) -> str:
    """Return the answer with nbgrader's delimiters, from which its preprocessor makes the stub."""
    head, body = split_reference_source(exercise)
    return f"{head}    {BEGIN}\n{body}    {END}"


def extract_answers(notebook: Notebook, cells: Sequence[Cell]) -> AnswerExtractor:
    return AnswerExtractor(
        cells, [exercise.id for exercise in notebook.exercises], get_given_imports(notebook)
    )


def build_reference_program(exercise: str, source: str = "") -> list[Statement]:
    """Return `exercise`'s program in the solved notebook, with `source` as its cell if given."""
    notebook = get_notebook_for_problem(exercise)
    sources = {other.id: get_reference_source(other.id) for other in notebook.exercises}
    sources[exercise] = source or sources[exercise]
    return extract_answers(
        notebook, [Cell("code", code) for code in sources.values()]
    ).build_program(exercise)
