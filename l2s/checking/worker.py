"""A process that runs jobs under the grader's limits, on any operating system.

This is no sandbox. It keeps a crash or an endless loop from ending `l2s submit`, and its empty
working directory hides the files that the grader will not have.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import IO, Any

import psutil

from l2s.answers.statements import parse_statements
from l2s.catalogue import get_course_environment
from l2s.checking import limits
from l2s.checking.job import Job, JobEnvironment, JobResult
from l2s.checking.probe import get_requirements
from l2s.paths import PACKAGE_ROOT


def build_job_environment() -> dict[str, str]:
    """Return the environment variables that every job runs with, here and in the sandbox."""
    return {
        # Forking is safe only while every library has one thread.
        **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")},
        **get_course_environment(),
        "CUDA_VISIBLE_DEVICES": "",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "Agg",
    }


class Worker:
    """Runs jobs in turn. Its process starts when first needed, and again after `close`."""

    def __init__(self) -> None:
        self._process: Any = None
        self._cleanup = ExitStack()

    def run_job(self, job: Job) -> JobResult:
        if self._process is None:
            self._start_process()
        try:
            self._process.stdin.write(json.dumps(vars(job)).encode() + b"\n")
            self._process.stdin.flush()
            # The probes are imported first, with no limit. On Windows, `_process` is a launcher.
            pid = json.loads(self._lines.get())
            result = self._receive_result(pid, is_setup=True) or self._receive_result(pid)
        except (OSError, ValueError, psutil.Error):
            result = None
        result = result or JobResult(stopped=limits.EXIT_MESSAGE)
        statements = (part for source, _ in job.program for part in parse_statements(source))
        if result.stopped or job.earlier or any(part.has_side_effects for part in statements):
            self.close()  # the side effects would last into the next job
        return result

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._cleanup.close()
        self._process = None

    def _start_process(self) -> None:
        directory = TemporaryDirectory(prefix="l2s-check-", ignore_cleanup_errors=True)
        python_path = [str(PACKAGE_ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = build_job_environment() | {"PYTHONPATH": os.pathsep.join(python_path)}
        process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._cleanup.enter_context(directory),
            env=os.environ | environment,
        )
        self._process = self._cleanup.enter_context(process)
        self._cleanup.callback(self._kill_processes)
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        # Windows can't wait on a pipe with a timeout.
        threading.Thread(
            target=_read_lines, args=(process.stdout, self._lines), daemon=True
        ).start()

    def _kill_processes(self) -> None:
        with suppress(psutil.Error):
            parent = psutil.Process(self._process.pid)
            for process in [*parent.children(recursive=True), parent]:
                with suppress(psutil.Error):
                    process.kill()

    def _receive_result(self, pid: int, is_setup: bool = False) -> JobResult | None:
        """Wait for the job's result, for a limit, or for the None that ends its set-up."""
        meter = limits.UsageMeter(pid, is_setup)
        while True:
            with suppress(Empty):
                fields = json.loads(self._lines.get(timeout=limits.POLL_SECONDS))
                return fields and JobResult(**fields)
            if stop_reason := limits.find_stop_reason(meter.update()):
                return JobResult(stopped=stop_reason, stopped_in_setup=is_setup)


def _read_lines(stream: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    """Put each line of `stream` in `lines`, and an empty one at the end."""
    with suppress(OSError, ValueError):
        for line in stream:
            lines.put(line)
    lines.put(b"")


def main() -> None:
    """Read jobs from standard input and write their results, one JSON value a line."""
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as responses:
        null_device = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1):  # the answers get neither pipe
            os.dup2(null_device, descriptor)

        def send_message(value: object = None) -> None:
            responses.write(json.dumps(value).encode() + b"\n")
            responses.flush()

        this_module = sys.modules[__name__]  # each job replaces `__main__`
        for line in requests:
            job = Job(**json.loads(line))
            get_requirements(job.exercise)
            send_message(os.getpid())
            with JobEnvironment(Path.cwd()) as environment:
                send_message(vars(environment.run_job(job, send_message)))
            sys.modules[__name__] = this_module


if __name__ == "__main__":
    main()
