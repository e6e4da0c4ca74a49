"""The processes that load the libraries once, and fork a new child for every job.

A template has the libraries of one level. It forks the next level's template, and a server for each
thread or process that runs jobs. A server restricts its own file access, and forks the children.
Neither ever reads a job, so a child's memory holds the libraries and its own job alone.
"""

import ctypes
import gc
import json
import os
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import psutil

from autograder.sandbox import isolation
from autograder.sandbox.child import Child, LargeLibraryFinder
from autograder.sandbox.protocol import (
    CHILD_EXITED,
    CHILD_STARTED,
    LARGE_LIBRARIES,
    SERVER_REQUEST,
    find_library_level,
)
from l2s.answers.statements import parse_statements
from l2s.catalogue import get_given_imports, get_notebooks
from l2s.checking.job import Job, JobEnvironment, run_job, serialize_program
from l2s.checking.probe import PUBLIC_SEED

MADV_COLLAPSE = 25
GC_THRESHOLD = 10_000  # new objects between collections: most jobs then need none
# It raises in the end, so that no probe can loop for ever in a template, which has no limits.
STUB_SOURCE = """from l2s.checking.probe import limited
{} = limited(lambda *args, **kwargs: None, 100, "the stub")"""

Settings = dict[str, Any]


def run_template(requests: socket.socket, levels: range, settings: Settings) -> None:
    """Load `levels`, and fork a server for each request, until the grader closes `requests`."""
    gc.disable()  # imports create many objects and little garbage
    for level in levels:
        _load_level(level)
    install_filter = isolation.build_syscall_filter() if settings["isolate"] else lambda: None
    gc.freeze()  # otherwise each child's first collection would copy every page
    gc.set_threshold(GC_THRESHOLD)
    gc.enable()
    _use_huge_pages()
    next_requests, next_pid = socket.socket(socket.AF_UNIX), 0
    while (message := socket.recv_fds(requests, SERVER_REQUEST.size, 1))[1]:
        request, (descriptor,), *_ = message
        level, scratch_name = SERVER_REQUEST.unpack(request)
        with socket.socket(fileno=descriptor) as control:
            if level < levels.stop:
                scratch = Path(scratch_name.decode()).resolve()
                serve = partial(_run_server, control, scratch, install_filter, settings)
                _fork_process(serve, requests, next_requests)
                continue
            if not next_pid or os.waitpid(next_pid, os.WNOHANG)[0]:
                next_requests, template_end = socket.socketpair()
                next_levels = range(levels.stop, levels.stop + 1)
                with template_end:
                    start = partial(run_template, template_end, next_levels, settings)
                    next_pid = _fork_process(start, requests, next_requests, control)
            with suppress(ConnectionError):  # the grader sees `control` close, and asks again
                socket.send_fds(next_requests, [request], [descriptor])


def _fork_process(main: Callable[[], None], *unused_sockets: socket.socket) -> int:
    """Run `main` in a new process, which closes `unused_sockets` first. Return its id."""
    if pid := os.fork():
        return pid
    try:
        for unused_socket in unused_sockets:
            unused_socket.close()
        main()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)  # unloading torch would take longer than most runs


def _load_level(level: int) -> None:
    """Import the library of `level`, and the probes and given imports that can run with it.

    Each probe is run on a stub. That triggers its lazy imports, fills its caches and specializes
    its bytecode, and leaves no answer and no hidden input in memory.
    """
    if level:
        import_module([*LARGE_LIBRARIES.values()][level - 1])
    finder = LargeLibraryFinder(_refuse_import)  # or one probe would slow every fork of this level
    sys.meta_path.insert(0, finder)
    for notebook in get_notebooks().values():
        for exercise in notebook.exercises:
            # The probe may need a higher level, or its notebook may be in the middle of an edit.
            with suppress(Exception):
                if find_library_level(get_given_imports(notebook)) >= level:
                    imports = serialize_program(parse_statements(get_given_imports(notebook)))
                    stub = STUB_SOURCE.format(exercise.id)
                    run_job(Job(exercise.id, [*imports, (stub, 1)], PUBLIC_SEED))
    sys.meta_path.remove(finder)


def _refuse_import(name: str) -> NoReturn:
    raise ImportError(f"{name} is not among this template's libraries")


def _use_huge_pages() -> None:
    """Move the heap to huge pages, which more than halves the cost of a fork with torch loaded.

    A fork then copies one page-table entry for each 2 MB. Linux before 6.1 ignores the request.
    """
    if sys.platform != "linux":
        return
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
    for mapping in Path("/proc/self/maps").read_text().splitlines():
        addresses, permissions, _, _, _, *path = mapping.split()
        if permissions == "rw-p" and path in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in addresses.split("-"))
            madvise(start, end - start, MADV_COLLAPSE)


def _run_server(
    control: socket.socket, scratch: Path, install_filter: Callable[[], None], settings: Settings
) -> None:
    """Fork a child for each channel that arrives on `control`, until the grader closes it."""
    address_space = psutil.Process().memory_info().vms + settings["memory"]
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    if settings["user"]:
        isolation.drop_privileges(settings["user"], scratch)
    if settings["landlock"]:
        isolation.restrict_files(scratch, [Path(path) for path in settings["secrets"]])
    # `os.fork` would also reset the state of other threads, of which there are none, and reseed
    # `random`, which must keep its seed. That copies over 100 pages in each child.
    fork = ctypes.PyDLL(None, use_errno=True).fork
    with JobEnvironment(scratch) as environment, suppress(ConnectionError):
        child = Child(environment, install_filter, address_space)
        while channels := socket.recv_fds(control, 1, 1)[1]:
            if (child_pid := fork()) == 0:
                child.run(channels[0])
            if child_pid < 0:
                control.sendall(CHILD_STARTED.pack(-ctypes.get_errno()))
                return
            os.close(channels[0])
            control.sendall(CHILD_STARTED.pack(child_pid))
            _, status = os.waitpid(child_pid, 0)
            control.sendall(CHILD_EXITED.pack(os.waitstatus_to_exitcode(status)))


if __name__ == "__main__":
    arguments = json.loads(sys.argv[1])
    first_levels = range(arguments["level"] + 1)
    run_template(socket.socket(fileno=arguments["requests"]), first_levels, arguments)
    os.killpg(os.getpid(), signal.SIGKILL)  # the grader has exited, perhaps during a job
