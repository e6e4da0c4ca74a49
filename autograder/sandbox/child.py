"""The process that runs a job: it limits and isolates itself, and reports the result."""

import json
import os
import pickle
import resource
import signal
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from autograder.sandbox import limits, protocol
from autograder.sandbox.protocol import SandboxError
from l2s.answers.loading import load_bytecode
from l2s.checking.job import JobEnvironment
from l2s.checking.limits import CPU_SECONDS, SETUP_SECONDS
from l2s.checking.probe import find_student_location

MAX_DESCRIPTOR = 4096


class LargeLibraryFinder:
    """An entry for `sys.meta_path` that calls `on_import` in place of loading a large library."""

    def __init__(self, on_import: Callable[[str], NoReturn]) -> None:
        self._on_import = on_import

    def find_spec(self, name: str, *_: object) -> None:
        if name in protocol.LARGE_LIBRARIES:
            self._on_import(name)


class Child:
    """What each fork of a server runs. The server creates it, and so installs its handlers.

    A fork copies each page that it touches, so all that can be done before the fork is done here.
    """

    def __init__(
        self, environment: JobEnvironment, install_filter: Callable[[], None], address_space: int
    ) -> None:
        self._environment = environment
        self._install_filter = install_filter
        self._resource_limits = _list_resource_limits(address_space)
        self._channel = -1
        signal.signal(signal.SIGXCPU, self._report_current_line)
        sys.meta_path.insert(0, LargeLibraryFinder(self._request_library))

    def run(self, channel: int) -> NoReturn:
        """Read a job from the socket `channel`, run it, write the result, and exit."""
        self._channel = channel
        try:
            try:
                os.closerange(3, channel)
                os.closerange(channel + 1, MAX_DESCRIPTOR)
                os.dup2(1, 2)  # standard error joins standard output, in the null device
                request = b"".join(iter(lambda: os.read(channel, 2**16), b""))
                job, bytecode = pickle.loads(request)  # which the grader wrote
                load_bytecode(bytecode)
                self._set_resource_limits()
                self._install_filter()
            except Exception as error:
                cause = str(error) or repr(error)
                os.write(channel, f"a job could not be started: {cause}".encode())
                raise
            os.write(channel, protocol.ISOLATION_READY)
            self._send_and_exit(vars(self._environment.run_job(job, self._report_setup_end)))
        finally:
            os._exit(1)

    def _set_resource_limits(self) -> None:
        for key, value, unit in self._resource_limits:
            allowed = resource.getrlimit(key)[1]
            if allowed != resource.RLIM_INFINITY and allowed < value:
                raise SandboxError(f"it needs {value:,} {unit}, but the limit is {allowed:,}")
            resource.setrlimit(key, (value, value))

    def _send_and_exit(self, report: dict[str, Any]) -> NoReturn:
        content = memoryview(json.dumps(report).encode() + b"\n")
        while content:
            content = content[os.write(self._channel, content) :]
        os._exit(0)

    def _report_current_line(self, signal_number: int, frame: FrameType | None) -> NoReturn:
        location = find_student_location(reversed(list(traceback.walk_stack(frame))))
        self._send_and_exit({protocol.STOPPED_AT_KEY: location.get("source_line", "")})

    def _report_setup_end(self) -> None:
        os.write(self._channel, protocol.SETUP_ENDED)

    def _request_library(self, name: str) -> NoReturn:
        self._send_and_exit({protocol.NEEDS_LIBRARY_KEY: name})


def _list_resource_limits(address_space: int) -> list[tuple[int, int, str]]:
    """Return the key, value and unit of each limit."""
    # The grader enforces the CPU limit of each phase. This one holds even if the grader has died.
    cpu_seconds = SETUP_SECONDS + CPU_SECONDS + 2
    resource_limits = [
        (resource.RLIMIT_CPU, cpu_seconds, "CPU seconds (ulimit -t)"),
        (resource.RLIMIT_CORE, 0, "bytes of core file (ulimit -c)"),
        (resource.RLIMIT_FSIZE, limits.WRITTEN_BYTES, "bytes a file (ulimit -f)"),
        (resource.RLIMIT_NOFILE, limits.OPEN_FILES, "open files (ulimit -n)"),
    ]
    if sys.platform == "linux":  # macOS refuses this one
        resource_limits.append((resource.RLIMIT_AS, address_space, "bytes of memory (ulimit -v)"))
    return resource_limits
