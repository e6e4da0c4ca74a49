"""The top-level statements of a cell, each with the names that it binds, reads and mutates."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Literal

from l2s.answers import magics
from l2s.answers.magics import PARSE_ERRORS

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
Kind = Literal["definition", "stub", "broken", "import", "file", "experiment", "delete", "other"]
"""`broken` does not parse, `file` is a `%%writefile`, and `experiment` is an `if ready(...)`."""

ANY_NAME = "*"  # bound by a star import and by `%run`
MODULE_PREFIX = "module:"  # a file binds this pseudo-name, and an import of the file reads it

DEFINED_NAME = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)", re.MULTILINE)
_ASSIGNED_NAME = re.compile(r"^[ \t]*(?:type[ \t]+)?(\w+)(?:\[.*\]|:.*)?[ \t]*=(?!=)", re.MULTILINE)
_STATEMENT_START = re.compile(r"^(?!(else|elif|except|finally)\b)[A-Za-z_@]", re.MULTILINE)
_MAY_CONTINUE = re.compile(r"\A@|\"{3}|'{3}|[(\[{,\\]\n\Z")
_MODULE_REFERENCE = re.compile(
    r"\bimport[ \t]+([\w., ]+)|from[ \t]+([\w.]+)[ \t]+import\b|\b(\w+)\.py\b"
    r"|import_(?:module|_)\(\\?['\"](\w+)"
)

# Limits for a cell that does not parse as a whole.
MAX_STATEMENT_PARTS = 30
MAX_MULTIPART_STATEMENTS = 100

# An invalid escape sequence in a student's string is of no interest to whoever grades it.
warnings.filterwarnings("ignore", module="<cell.*>")


@dataclass(frozen=True)
class Statement:
    source: str
    line: int  # in its cell, from 1
    kind: Kind
    binds: frozenset[str]
    overwrites: frozenset[str] = frozenset()  # the `binds` whose earlier value is always lost
    reads: frozenset[str] = frozenset()  # when it runs
    deferred_reads: frozenset[str] = frozenset()  # when a function that it defines is called
    deferred_binds: frozenset[str] = frozenset()  # by a `global` in such a function
    mutates: frozenset[str] = frozenset()  # as `table[key] = ...` or `table.update(...)` do
    has_side_effects: bool = False  # whether it can do more than bind names
    definitions: tuple["Statement", ...] = ()  # the definitions and imports in an experiment

    def __hash__(self) -> int:
        return hash(self.source)  # which a string caches, and which determines most other fields


@lru_cache(maxsize=1024)  # the notebooks of a class share most of their cells
def parse_statements(source: str) -> tuple[Statement, ...]:
    """Return the statements of a cell. A part that does not parse becomes a `broken` one."""
    statements = _parse_cell(source)
    if statements is None:
        statements = list(_parse_in_parts(magics.translate_cell_magics(source)))
    return tuple(statements)


def is_python(source: str) -> bool:
    return _parse_cell(source) is not None


def find_module_names(source: str) -> set[str]:
    """Return every name in `source` that may refer to a top-level module or package."""
    references = ("".join(groups) for groups in _MODULE_REFERENCE.findall(source))
    return {name for reference in references for name in re.findall(r"(?<![\w.])\w+", reference)}


@lru_cache(maxsize=256)
def find_deferred_mutations(statement: Statement) -> frozenset[str]:
    """Return the global names that calling the statement's functions may rebind or mutate."""
    mutated = statement.deferred_reads.intersection(_find_mutations([ast.parse(statement.source)]))
    return mutated | statement.deferred_binds


def create_file_statement(arguments: str, content: str) -> Statement:
    """Return the statement for `%%writefile ARGUMENTS` with the body `content`."""
    path = PurePosixPath(magics.parse_file_arguments(arguments)[0])
    return Statement(
        magics.format_file_write(arguments, content),
        1,
        "file",
        _to_module_names([*path.parts[:-1], path.stem]),
        deferred_reads=_to_module_names(find_module_names(content)),
        has_side_effects=True,
        definitions=parse_statements(content) if path.suffix == ".py" else (),
    )


@lru_cache(maxsize=1024)
def _parse_cell(source: str) -> list[Statement] | None:
    return _parse_source(magics.translate_cell_magics(source), first_line=1)


def _parse_source(source: str, first_line: int) -> list[Statement] | None:
    for translation in magics.generate_translations(source):
        try:
            nodes = ast.parse(translation, "<cell>").body
            return list(_convert_nodes(nodes, translation.split("\n"), first_line))
        except PARSE_ERRORS:
            continue
    return None


def _parse_in_parts(source: str) -> Iterator[Statement]:
    """Split `source` wherever a statement seems to start, and parse each part."""
    starts = (match.start() for match in _STATEMENT_START.finditer(source))
    parts = [source[start:end] for start, end in pairwise(sorted({0, len(source), *starts}))]
    index, line, multipart_count = 0, 1, 0
    while index < len(parts):
        # A decorator, or a string of several lines, spans several parts.
        may_continue = multipart_count < MAX_MULTIPART_STATEMENTS and bool(
            _MAY_CONTINUE.search(parts[index])
        )
        multipart_count += may_continue
        max_end = min(index + (MAX_STATEMENT_PARTS if may_continue else 1), len(parts))
        for end in range(index + 1, max_end + 1):
            text = "".join(parts[index:end])
            if (statements := _parse_source(text, line)) is not None:
                yield from statements
                break
        else:
            end, text = index + 1, parts[index]
            names = DEFINED_NAME.findall(text)
            names = names[:1] if DEFINED_NAME.match(text) else names + _ASSIGNED_NAME.findall(text)
            yield Statement(text, line, "broken", frozenset(names))
        index, line = end, line + text.count("\n")


def _convert_nodes(
    nodes: Iterable[ast.stmt], lines: list[str], first_line: int
) -> Iterator[Statement]:
    for node, next_node in pairwise([*nodes, None]):
        assert node is not None
        start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        line = first_line + start - 1
        if isinstance(node, Import):
            yield from _convert_import(node, line)
            continue
        source = "\n".join(lines[start - 1 : node.end_lineno])
        if node.col_offset or (next_node and next_node.lineno == node.end_lineno):
            source = ast.unparse(node)  # it shares a line with another statement, or is indented
        match magics.match_magic_call(node):
            case (name, arguments, body) if name in magics.FILE_CELL_MAGICS:
                yield create_file_statement(arguments, body)
            case (name, arguments, body):
                yield from parse_statements(f"%%{name} {arguments}\n{body}")
            case ("run", _):
                yield replace(_convert_node(node, source, line), binds=frozenset({ANY_NAME}))
            case (name, _) if name not in magics.LINE_MAGICS:
                continue
            case _:
                statement = _convert_node(node, source, line)
                if isinstance(node, ast.If) and "ready" in statement.reads:
                    inner = (child for child in node.body if isinstance(child, Definition | Import))
                    definitions = tuple(_convert_nodes(inner, lines, first_line))
                    statement = replace(statement, kind="experiment", definitions=definitions)
                yield statement


def _convert_import(node: Import, line: int) -> Iterator[Statement]:
    """Yield one statement for each name, so that a missing package affects no other name."""
    package = ""
    if isinstance(node, ast.ImportFrom):
        package = "." * node.level + (node.module or "")
    for alias in node.names:
        source = f"from {package} " * bool(package) + f"import {ast.unparse(alias)}"
        binds = frozenset({alias.asname or alias.name.partition(".")[0]})
        # `import a.b` adds to the package that an earlier `import a.c` bound.
        is_additive = alias.name == ANY_NAME or not (package or alias.asname)
        reads = _to_module_names([(package or alias.name).partition(".")[0]])
        yield Statement(source, line, "import", binds, frozenset() if is_additive else binds, reads)


def _convert_node(node: ast.stmt, source: str, line: int) -> Statement:
    is_plain_function = isinstance(node, ast.FunctionDef) and not node.decorator_list
    # Annotations are not evaluated, but a decorator such as `singledispatch` may resolve them.
    header = "from __future__ import annotations\n" if is_plain_function else ""
    table = symtable.symtable(header + source, "<cell>", "exec")
    symbols = table.get_symbols()
    nested_symbols = list(_find_nested_globals(table))
    reads = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    binds = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    binds -= {"annotations"} if header else set()
    deferred_reads = {symbol.get_name() for symbol in nested_symbols}
    deferred_binds = {s.get_name() for s in nested_symbols if s.is_declared_global()}
    if "import" in source or ".py" in source:
        deferred_reads |= _to_module_names(find_module_names(source))
    if isinstance(node, ast.FunctionDef) and is_plain_function:
        executed: list[ast.AST] = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    else:
        executed = [node]
        reads |= deferred_reads  # a class body, a comprehension or a decorator runs at once
    children = [child for part in executed for child in ast.walk(part)]
    for child in children:
        if isinstance(child, ast.AugAssign) and isinstance(child.target, ast.Name):
            reads.add(child.target.id)
        elif isinstance(child, ast.alias) and child.name == ANY_NAME:
            binds.add(ANY_NAME)
    mutates = frozenset(_find_mutations(executed))
    is_unconditional = isinstance(node, Definition | ast.Assign)
    return Statement(
        source,
        line,
        _classify_node(node),
        frozenset(binds),
        frozenset(binds if is_unconditional else ()),
        frozenset(reads),
        frozenset(deferred_reads),
        frozenset(deferred_binds),
        mutates & reads,
        has_side_effects=bool(mutates or getattr(node, "decorator_list", None))
        or any(isinstance(child, ast.Call | ast.AugAssign) for child in children),
    )


def _classify_node(node: ast.stmt) -> Kind:
    if isinstance(node, Definition):
        return "stub" if _is_stub(node) else "definition"
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        return "definition"
    return "delete" if isinstance(node, ast.Delete) else "other"


def _find_nested_globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    for child in table.get_children():
        for symbol in child.get_symbols():
            # In a class body, `size = size` reads the global although the name is local.
            is_global = symbol.is_global() or child.get_type() == "class"
            if symbol.is_declared_global() or (is_global and symbol.is_referenced()):
                yield symbol
        yield from _find_nested_globals(child)


def _find_mutations(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yield the name at the root of each item store, attribute store or discarded method call."""
    for node in (child for parent in nodes for child in ast.walk(parent)):
        match node:
            case (
                ast.Expr(value=ast.Call(func=ast.Attribute(value=target)))
                | ast.Subscript(value=target, ctx=ast.Store() | ast.Del())
                | ast.Attribute(value=target, ctx=ast.Store() | ast.Del())
            ):
                while isinstance(target, ast.Attribute | ast.Subscript):
                    target = target.value
                if isinstance(target, ast.Name):
                    yield target.id


def _is_stub(node: Definition) -> bool:
    """Return whether the body is only a docstring and `raise NotImplementedError()`."""
    body = node.body[1:] if ast.get_docstring(node, clean=False) else node.body
    return (
        len(body) == 1
        and isinstance(body[0], ast.Raise)
        and "NotImplementedError" in ast.unparse(body[0])
    )


def _to_module_names(names: Iterable[str]) -> frozenset[str]:
    return frozenset(MODULE_PREFIX + name for name in names)
