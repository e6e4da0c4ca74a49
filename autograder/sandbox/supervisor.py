"""The grader's side of one child: sending its job, enforcing its limits and reading its result."""

import os
import pickle
import select
import signal
import socket
import struct
import time
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import psutil

from autograder.sandbox import limits, protocol
from autograder.sandbox.protocol import SandboxError
from l2s.answers.loading import precompile_program
from l2s.checking.job import Job, JobResult
from l2s.checking.limits import POLL_SECONDS, UsageMeter, find_stop_reason

GRACE_SECONDS = 1  # for a child that is over a time limit to report its line, before it is killed


def supervise_job(control: socket.socket, scratch: Path, job: Job) -> JobResult:
    """Run `job` in a child of the fork server at `control`, whose directory is `scratch`."""
    statements = chain(job.program, *job.earlier.values())
    request = pickle.dumps((job, precompile_program(statements)))
    channel, child_end = socket.socketpair()
    with channel:
        with child_end:
            socket.send_fds(control, [b"j"], [child_end.fileno()])
        (child_pid,) = _receive_message(control, protocol.CHILD_STARTED)
        if child_pid <= 0:
            raise OSError(-child_pid, f"no process can be forked: {os.strerror(-child_pid)}")
        channel.sendall(request)
        channel.shutdown(socket.SHUT_WR)
        monitor = _ChildMonitor(child_pid, scratch)
        monitor.wait_for_exit(channel, control)
    (exit_code,) = _receive_message(control, protocol.CHILD_EXITED)

    if not monitor.content.startswith(protocol.ISOLATION_READY):
        cause = monitor.content.decode(errors="replace")
        raise SandboxError(cause or "a job's process ended before it was isolated")
    is_setup = monitor.is_setup
    report = bytes(monitor.content[1 if is_setup else 2 :])
    if stop_reason := monitor.stop_reason or limits.find_exceeded_write_limit(scratch):
        if line := protocol.parse_stopped_line(report, job):
            stop_reason += f"\n  It was at: {line}"
        return JobResult(stopped=stop_reason, stopped_in_setup=is_setup)
    if exit_code == -signal.SIGKILL:
        raise SandboxError("a job was killed from outside, for lack of memory or by a stall")
    if exit_code < 0:
        stop_reason = f"crashed Python ({signal.strsignal(-exit_code)})."
        return JobResult(stopped=stop_reason, stopped_in_setup=is_setup)
    return protocol.parse_job_result(report)


class _ChildMonitor:
    """Collects what a child writes, and stops the child at a limit."""

    def __init__(self, pid: int, scratch: Path) -> None:
        self.content = bytearray()
        self.stop_reason: str | None = None
        self._pid = pid
        self._scratch = scratch
        self._meter: UsageMeter | None = None
        self._kill_time = time.monotonic() + limits.WALL_SECONDS

    @property
    def is_setup(self) -> bool:
        return self.content[1:2] != protocol.SETUP_ENDED

    def wait_for_exit(self, channel: socket.socket, control: socket.socket) -> None:
        """Read `channel` until it is closed and the server has reported the exit on `control`."""
        poller = select.poll()
        poller.register(channel, select.POLLIN)
        next_poll, is_open = time.monotonic() + POLL_SECONDS, True
        while True:
            if poller.poll(max(0, next_poll - time.monotonic()) * 1000):
                if not is_open:
                    return
                chunk = channel.recv(2**16)
                self.content += chunk
                if len(self.content) > limits.RESULT_BYTES:
                    megabytes = limits.RESULT_BYTES // 2**20
                    self._stop_child(f"returned far more than the limit of {megabytes} MB.")
                if not chunk or len(self.content) > limits.RESULT_BYTES:
                    # A child may close its channel long before it exits.
                    poller.unregister(channel)
                    poller.register(control, select.POLLIN)
                    is_open = False
            if time.monotonic() >= next_poll:
                with suppress(psutil.NoSuchProcess):
                    self._enforce_limits()
                next_poll = time.monotonic() + POLL_SECONDS

    @cached_property
    def _process(self) -> psutil.Process:
        return psutil.Process(self._pid)

    def _enforce_limits(self) -> None:
        if time.monotonic() > self._kill_time:
            self._process.kill()
        if self.stop_reason:
            return
        if self._meter is None or self._meter.usage.is_setup != self.is_setup:
            self._meter = UsageMeter(self._pid, self.is_setup)
        elif usage_reason := find_stop_reason(self._meter.update()):
            self._stop_child(usage_reason, signal.SIGXCPU)
        elif reason := limits.find_exceeded_write_limit(self._scratch, self._pid):
            self._stop_child(reason)
        else:
            # Only Linux counts writes, and gVisor does so in a format that psutil can't parse.
            with suppress(AttributeError, ValueError, psutil.AccessDenied):
                if self._process.io_counters().write_bytes > limits.WRITTEN_BYTES:
                    self._stop_child(limits.format_write_stop())

    def _stop_child(self, reason: str, signal_number: int | None = None) -> None:
        self.stop_reason = self.stop_reason or reason
        self._kill_time = time.monotonic() + GRACE_SECONDS
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal_number or signal.SIGKILL)


def _receive_message(control: socket.socket, layout: struct.Struct) -> tuple[Any, ...]:
    content = control.recv(layout.size, socket.MSG_WAITALL)
    if len(content) < layout.size:
        raise ConnectionResetError("the fork server exited")
    return layout.unpack(content)
