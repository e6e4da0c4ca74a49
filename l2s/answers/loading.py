"""Execution of an answer's program outside the notebook that it came from."""

import __future__

import importlib
import linecache
import marshal
import os
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from types import CodeType
from typing import Any, TypeAlias

from l2s.answers.magics import parse_file_arguments

MAX_PRECOMPILED_CHARACTERS = 10_000

Bytecode: TypeAlias = dict[tuple[str, int], bytes]
"""The marshalled code of each (source, line in its cell)."""

_bytecode: Bytecode = {}


class _ShellStub:
    """Replaces IPython, with the magics that an answer can depend on. The rest do nothing.

    Files are written under `directory`. If that is None, they are expected to exist already.
    """

    def __init__(self, namespace: dict[str, Any], directory: Path | None) -> None:
        self.user_ns = namespace
        self._directory = directory

    def run_cell_magic(self, name: str, arguments: str, body: str) -> None:
        if name != "writefile" or self._directory is None:
            return
        relative_path, is_append = parse_file_arguments(arguments)
        path = self._directory / relative_path
        if not path.resolve().is_relative_to(self._directory.resolve()):
            path = self._directory / path.name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a" if is_append else "w", encoding="utf-8") as file:
            file.write(body)
        importlib.invalidate_caches()

    def run_line_magic(self, name: str, arguments: str) -> None:
        if name == "run" and (script := re.search(r"[^\s'\"]+\.py\b", arguments)):
            path = Path(script[0]) if Path(script[0]).is_file() else Path(Path(script[0]).name)
            exec(compile(path.read_bytes(), str(path), "exec"), self.user_ns)
        elif name in ("env", "set_env") and (pair := re.match(r"(\w+)[ =]+(.*)", arguments)):
            os.environ[pair[1]] = pair[2]
        elif name == "mkdir" and self._directory is not None:
            command = re.split(r"[;&|>]", arguments)[0]
            for word in shlex.split(command, comments=True):
                path = (self._directory / word).resolve()
                if not word.startswith("-") and path.is_relative_to(self._directory.resolve()):
                    path.mkdir(parents=True, exist_ok=True)

    def system(self, command: str) -> None:
        name, _, arguments = command.strip().partition(" ")
        if name == "mkdir":
            self.run_line_magic(name, arguments)

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **kwargs: None


def execute_program(
    program: Iterable[tuple[str, int]],
    directory: Path | None = None,
    namespace: dict[str, Any] | None = None,
) -> tuple[dict[str, Any], list[BaseException]]:
    """Run (source, line in its cell) pairs. Return the namespace, and the exceptions raised.

    An exception ends only its own statement. `%%writefile` writes under `directory`, if given.
    """
    namespace = {} if namespace is None else namespace
    shell = _ShellStub(namespace, directory)
    namespace.update(__name__="__main__", get_ipython=lambda: shell, display=print)
    errors: list[BaseException] = []
    for source, line in program:
        try:
            exec(_compile_statement(source, line), namespace)
        except (Exception, SystemExit) as error:
            errors.append(error)
    return namespace, errors


def precompile_program(program: Iterable[tuple[str, int]]) -> Bytecode:
    """Compile the statements that are valid and quick to compile, for `load_bytecode`."""
    bytecode = {}
    for source, line in program:
        # The compiler copies `finally` blocks, so nested ones take exponential time.
        if len(source) <= MAX_PRECOMPILED_CHARACTERS and "finally" not in source:
            with suppress(Exception):
                bytecode[source, line] = marshal.dumps(_compile_source(source, line))
    return bytecode


def load_bytecode(bytecode: Bytecode) -> None:
    """Make `execute_program` use `bytecode`. In a new fork, that is faster than compiling."""
    _bytecode.update(bytecode)


@lru_cache(maxsize=1024)  # so a fork server loads the given imports for all of its children
def _compile_statement(source: str, line: int) -> CodeType:
    marshalled = _bytecode.get((source, line))
    code = marshal.loads(marshalled) if marshalled else _compile_source(source, line)
    lines = ["\n"] * (line - 1) + source.splitlines(keepends=True)
    linecache.cache[code.co_filename] = (len(source), None, lines, code.co_filename)
    return code


@lru_cache(maxsize=1024)
def _compile_source(source: str, line: int) -> CodeType:
    text = "\n" * (line - 1) + source
    filename = f"<cell {blake2b(ascii(text).encode(), digest_size=8).hexdigest()}>"
    return compile(text, filename, "exec", __future__.annotations.compiler_flag)
