"""Worker processes that hold no lock of their coordinator, and that end when it does."""

import gc
import multiprocessing
import os
import signal
import stat
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# A fork saves the imports, but only Linux's system libraries are safe to use after one.
CAN_FORK = sys.platform == "linux"


def start_worker(
    serve: Callable[[Connection], None],
    cleanup: ExitStack,
    list_kept_descriptors: Callable[[], Iterable[int]],
) -> Connection:
    """Run `serve` in a new process, which `cleanup` kills. Return the other end of its connection.

    A forked worker gives up every file descriptor that `list_kept_descriptors` does not return.
    """
    context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    connection, worker_end = context.Pipe()
    process = context.Process(target=_run_worker, args=(serve, worker_end, list_kept_descriptors))
    with worker_end:
        process.start()
    cleanup.callback(process.join)
    cleanup.callback(process.kill)
    return cleanup.enter_context(connection)


def map_in_workers(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item, in order, from up to `jobs` forks of this process.

    Items and results are pickled. `function` can read the files that are open unbuffered and
    read-only. If a worker fails, its item is tried again here, so an exception is raised here too.
    """
    if jobs <= 1 or not CAN_FORK:
        yield from map(function, items)
        return
    running: deque[tuple[Connection, Item]] = deque()
    idle: list[Connection] = []

    def receive_result() -> Result:
        worker, item = running.popleft()
        with suppress(EOFError, OSError):
            result = worker.recv()
            idle.append(worker)
            return result
        return function(item)

    serve = partial(_serve_function, function)
    with ExitStack() as cleanup:
        for item in items:
            results = [receive_result()] if len(running) == jobs else []
            worker = idle.pop() if idle else start_worker(serve, cleanup, _reopen_readers)
            with suppress(ConnectionError):  # `recv` reports that it has exited
                worker.send(item)
            running.append((worker, item))
            yield from results
        while running:
            yield receive_result()


def _serve_function(function: Callable[[Any], object], connection: Connection) -> None:
    with suppress(Exception):
        while True:
            connection.send(function(connection.recv()))


def _run_worker(
    serve: Callable[[Connection], None],
    connection: Connection,
    list_kept_descriptors: Callable[[], Iterable[int]],
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the coordinator handles Ctrl-C
    gc.freeze()  # a collection would copy the coordinator's pages
    with suppress(EOFError, OSError):
        if CAN_FORK:
            _release_descriptors(connection.fileno(), *list_kept_descriptors())
        serve(connection)


def _list_descriptors() -> set[int]:
    return set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2}


def _release_descriptors(*kept: int) -> None:
    """Give up the inherited locks, pipes and gradebook, so that they end with the coordinator.

    Each descriptor is replaced and not closed, since an inherited object still has its number.
    """
    with open(os.devnull, "rb") as null_device:
        for descriptor in _list_descriptors().difference(kept):
            os.dup2(null_device.fileno(), descriptor)


def _reopen_readers() -> Iterator[int]:
    """Yield each descriptor of a read-only file, after giving it an offset of its own."""
    for descriptor in _list_descriptors():
        path = f"/proc/self/fd/{descriptor}"
        # The link's permissions are the descriptor's access mode.
        if os.path.isfile(path) and not os.lstat(path).st_mode & stat.S_IWUSR:
            with open(path, "rb") as file:
                os.dup2(file.fileno(), descriptor)
            yield descriptor
