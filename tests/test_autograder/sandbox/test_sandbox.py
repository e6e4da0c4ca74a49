"""Each answer here tries one operation, on files and listeners that the test created."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import solutions.dagger
from autograder.sandbox import isolation, runner
from autograder.sandbox.protocol import SandboxError
from autograder.sandbox.runner import Sandbox, can_isolate
from l2s.answers.loading import execute_program, precompile_program
from l2s.catalogue import get_source_directories
from l2s.checking import limits
from l2s.checking.job import Job, run_job
from l2s.checking.runner import run_public_checks
from l2s.checking.worker import Worker
from l2s.errors import InputError

pytestmark = pytest.mark.skipif(not can_isolate(), reason="needs Linux with Landlock and seccomp")


@pytest.fixture(scope="module")
def sandbox():
    with pytest.MonkeyPatch.context() as patch, Sandbox(isolate=True) as sandbox:
        patch.setenv("GRADERS_TOKEN", "secret")
        yield sandbox


def build_job(code):
    body = "".join(f"\n    {line}" for line in code.splitlines())
    answer = f"def exponential_schedule(decay, n):\n    import os, socket, sys{body}"
    return Job("exponential_schedule", [(answer, 1)], "any")


def get_first_outcome(result):
    return next(iter(result.behaviour.values()))[0]


def is_refused(sandbox, code):
    return get_first_outcome(sandbox(build_job(code))).get("raised") == "PermissionError"


def test_an_answer_can_use_its_libraries_data_and_scratch_directory(sandbox):
    code = (
        "import statistics\nfrom l2s.paths import DATA_DIRECTORY as DATA\n"
        "open('note', 'wb').write(open(DATA / 'ocr-letters.npz', 'rb').read(2))\n"
        "raise ValueError(open('note').read())"
    )
    assert get_first_outcome(sandbox(build_job(code)))["message"] == "PK"


@pytest.mark.parametrize(
    "path",
    [
        solutions.dagger.__file__,
        get_source_directories()["02_dagger"] / "hidden_tests.py",
        get_source_directories()["02_dagger"] / "notebook.md",
        f"/proc/{os.getpid()}/environ",
    ],
    ids=["solutions", "hidden test", "model answers", "the grader's process"],
)
def test_an_answer_cannot_read(sandbox, path):
    assert Path(path).read_bytes()
    assert is_refused(sandbox, f"open({str(path)!r}, 'rb')")


def test_an_answer_cannot_import_the_reference(sandbox):
    assert "raised" in get_first_outcome(sandbox(build_job("import solutions.dagger\nreturn [1]")))


@pytest.mark.parametrize(
    "operation",
    [
        "open(path).read()",
        "open(path, 'a').write('x')",
        "open(path + '.new', 'w')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.chmod(path, 0o777)",
        "os.utime(path, (0, 0))",
    ],
)
def test_another_students_file_is_inaccessible(sandbox, tmp_path, operation):
    path = tmp_path / "other.ipynb"
    path.write_text("their answers")
    before = path.stat()
    assert is_refused(sandbox, f"path = {str(path)!r}\n{operation}")
    assert list(tmp_path.iterdir()) == [path] and path.stat() == before


def test_an_answer_cannot_connect_to_a_listener(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        assert is_refused(sandbox, f"socket.socket().connect({listener.getsockname()})")
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_an_answer_cannot_signal_a_process(sandbox):
    with subprocess.Popen(
        [sys.executable, "-c", "input()"], stdin=subprocess.PIPE
    ) as other_process:
        assert is_refused(sandbox, f"os.kill({other_process.pid}, 9)")
        other_process.communicate(b"\n")
    assert other_process.returncode == 0


def test_an_answer_cannot_start_a_process_or_raise_its_limits(sandbox):
    assert is_refused(sandbox, "os.fork()")
    raise_limit = "import resource\nresource.setrlimit(resource.RLIMIT_CPU, (99, 99))\nreturn [1]"
    assert "raised" in get_first_outcome(sandbox(build_job(raise_limit)))


def test_an_answer_can_set_only_its_own_affinity(sandbox):
    assert not is_refused(sandbox, "os.sched_setaffinity(0, os.sched_getaffinity(0))")
    assert is_refused(sandbox, f"os.sched_setaffinity({os.getpid()}, {os.sched_getaffinity(0)})")


def test_an_answer_sees_none_of_the_graders_environment(sandbox):
    assert (
        get_first_outcome(sandbox(build_job("os.environ['GRADERS_TOKEN']")))["raised"] == "KeyError"
    )


def test_nothing_is_left_for_the_next_answer(sandbox):
    sandbox(build_job("os.mkdir('locked', 0o300)\nopen('locked/x', 'w')\nsys.left_behind = 1"))
    inspect_state = (
        "raise ValueError(os.listdir(), hasattr(sys, 'left_behind'), 'solutions' in sys.modules)"
    )
    assert get_first_outcome(sandbox(build_job(inspect_state)))["message"] == "([], False, False)"


@pytest.mark.parametrize(
    ("code", "expected_text"),
    [
        ("while True:\n    try: print('x' * 99)\n    except BaseException: pass", "1 s of"),
        ("import signal\nsignal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile 1: pass", "1 s of"),
        ("import time\ntime.sleep(999)", "waiting"),
        ("os._exit(0)", "ended the program"),
        ("import ctypes\nctypes.string_at(0)", "crashed"),
        ("for i in range(10**6): open(str(i), 'wb').write(bytes(2**20))", "writing"),
        ("while True:\n    for fd in range(3, 20):\n        try: os.write(fd, bytes(9999))\n"
         "        except OSError: pass", "far more"),
    ],
    ids=["prints for ever", "ignores the limit", "sleeps", "exits", "crashes", "fills the disk",
         "floods its channel"],
)  # fmt: skip
def test_a_runaway_answer_is_stopped_and_the_next_one_runs(
    sandbox, monkeypatch, code, expected_text
):
    monkeypatch.setattr(limits, "CPU_SECONDS", 1)
    assert expected_text in sandbox(build_job(code)).stopped
    assert "seen" in get_first_outcome(sandbox(build_job("return [1]")))


@pytest.mark.parametrize(
    ("code", "error"),
    [("bytearray(2**31)", "MemoryError"), ("input()", "EOFError"), ("sys.exit()", "SystemExit")],
)
def test_excess_allocation_input_and_exit_raise_exceptions(sandbox, code, error):
    assert get_first_outcome(sandbox(build_job(code)))["raised"] == error


def test_grading_continues_when_the_fork_server_and_its_template_are_killed():
    before = set(psutil.Process().children())
    with Sandbox(isolate=True) as sandbox:
        result = sandbox(build_job("return [1]"))
        (template,) = set(psutil.Process().children()) - before
        processes = [*template.children(), template]
        for process in processes:
            process.send_signal(signal.SIGKILL)
        os.waitid(os.P_PID, template.pid, os.WEXITED | os.WNOWAIT)
        assert sandbox(build_job("return [1]")) == result


def test_a_sleeping_job_ends_when_its_grader_is_killed(tmp_path):
    script = (
        "from autograder.sandbox.runner import Sandbox\nfrom l2s.checking.job import Job\n"
        "Sandbox(isolate=True)(Job('linear_schedule', [('import time; time.sleep(99)', 1)], ''))"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with psutil.Popen([sys.executable, "-c", script], env=environment) as grader:
        while len(processes := grader.children(recursive=True)) < 3:  # template, server and child
            assert grader.poll() is None
            time.sleep(0.02)
        grader.kill()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            deadline = time.monotonic() + 30
            while process.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.02)


def test_jobs_that_need_no_torch_do_not_load_it(sandbox):
    assert (
        get_first_outcome(sandbox(build_job("raise ValueError('tor' 'ch' in sys.modules)")))[
            "message"
        ]
        == "False"
    )


@pytest.mark.parametrize(
    ("exercise", "needs_torch"),
    [("trajectory", False), ("sgd_step", True), ("open_tags", False), ("decoder_loss", True)],
)
def test_torch_is_loaded_for_an_exercise_and_not_for_its_notebook(sandbox, exercise, needs_torch):
    answer = f"def {exercise}(*args):\n    import sys\n    raise ValueError('torch' in sys.modules)"
    for _ in range(2):
        result = sandbox(Job(exercise, [(answer, 1)], "any"))
        assert get_first_outcome(result)["message"] == str(needs_torch)


def test_without_isolation_grading_is_refused_with_the_alternatives(monkeypatch):
    monkeypatch.setattr(runner, "find_missing_support", lambda needs_landlock: "it is too old")
    with pytest.raises(InputError, match=r"too old.*WSL.*Gradescope.*--trust-submissions"):
        Sandbox(isolate=True)


def test_a_secret_inside_a_readable_directory_is_excluded(tmp_path):
    for name in ("numpy", "solutions", "deep/work", "deep/other"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "solutions")
    readable = isolation._expand_excluding(
        tmp_path, {tmp_path / "solutions", tmp_path / "deep/work"}
    )
    assert set(readable) == {tmp_path / "numpy", tmp_path / "deep/other"}


def test_a_system_with_no_fork_gets_the_same_result(monkeypatch):
    monkeypatch.delattr(os, "fork")
    job = build_job("return [decay] * n")
    with Sandbox(isolate=False) as sandbox:
        assert sandbox(job) == run_job(job)


@pytest.mark.parametrize(
    ("code", "cause"),
    [("import time; time.sleep(0.1)", "waiting 0.3 s"), ("while True: pass", "0.3 s of computing")],
)
def test_check_submit_and_the_grader_stop_at_the_same_limit(sandbox, monkeypatch, code, cause):
    monkeypatch.setattr(limits, "CPU_SECONDS", 0.3)
    job = build_job(f"{code}\nreturn [decay**i for i in range(n)]")
    _, message = run_public_checks(job.exercise, execute_program(job.program)[0][job.exercise])
    with closing(Worker()) as worker:
        stop_reason = worker.run_job(job).stopped
    assert cause in stop_reason
    assert stop_reason in message and stop_reason in sandbox(job).stopped


def test_io_counters_that_psutil_cannot_parse_are_ignored(sandbox, monkeypatch):
    def raise_parse_error(process):
        raise ValueError("b'rchar' field was not found")

    monkeypatch.setattr(psutil.Process, "io_counters", raise_parse_error)
    result = sandbox(build_job("import time; time.sleep(0.04)\nreturn [1]"))
    assert get_first_outcome(result)["seen"]


def test_the_time_limit_of_the_answer_starts_after_the_setup(sandbox, monkeypatch):
    monkeypatch.setattr(limits, "CPU_SECONDS", 0.3)
    monkeypatch.setattr(limits, "SETUP_SECONDS", 1)
    job = build_job("return [1]")
    slow = "import time\nwhile time.process_time() < 0.5: pass"
    assert not sandbox(replace(job, program=[(slow, 1), *job.program])).stopped
    result = sandbox(replace(job, program=[("while True: pass", 1), *job.program]))
    assert result.stopped_in_setup and result.stopped.endswith("It was at: while True: pass")


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("bytearray(2**31)", "512 MB of memory"),
        ("import numpy\nnumpy.ones(2**28)", "512 MB of memory"),
        ("[open(os.devnull) for _ in range(99)]", "64 open files"),
        ("with open('big', 'wb') as file:\n    file.truncate(2**27)", "64 MB of files"),
    ],
)
def test_an_exception_names_the_limit_that_caused_it(sandbox, code, limit):
    assert f"the limit is {limit}" in get_first_outcome(sandbox(build_job(code)))["message"]


@pytest.fixture(scope="module")
def tmpfs_sandbox():
    if not os.access("/dev/shm", os.W_OK) or shutil.disk_usage("/dev/shm").free < 2**30:
        pytest.skip("needs 1 GB in /dev/shm")
    with Sandbox(isolate=True) as sandbox:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(tempfile, "tempdir", "/dev/shm")
            sandbox(build_job("return [1]"))
        yield sandbox


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("for i in range(80): open(str(i), 'wb').write(bytes(2**20))", "64 MB"),
        ("import tempfile, time\nfiles = [tempfile.TemporaryFile() for _ in range(4)]\n"
         "for file in files: file.write(bytes(20 * 2**20))\ntime.sleep(99)", "64 MB"),
        ("import numpy\nfor i in range(4): numpy.memmap(str(i), 'u1', 'w+', 0, 20 * 2**20)[:] = 1",
         "64 MB"),
        ("for i in range(11_000): open(str(i), 'w')", "10,000 files"),
    ],
    ids=["files", "unlinked files", "mapped files", "empty files"],
)  # fmt: skip
def test_the_write_limit_holds_on_tmpfs(tmpfs_sandbox, code, limit):
    assert limit in tmpfs_sandbox(build_job(code)).stopped


def test_a_full_temporary_directory_is_a_grader_fault(sandbox, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(SandboxError, match=r"^the temporary directory .* is full"):
        sandbox(build_job("raise OSError(28, 'No space left on device')"))
    # With free space, an answer cannot turn its own failure into a fault of the grader.
    monkeypatch.undo()
    result = sandbox(build_job("raise OSError(28, 'No space left on device')"))
    assert get_first_outcome(result)["raised"] == "OSError"


def test_an_unusable_temporary_directory_is_a_grader_fault(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with Sandbox(isolate=True) as sandbox, pytest.raises(SandboxError, match="absent"):
        sandbox(build_job("return [1]"))


def test_a_lower_limit_of_the_machine_is_a_grader_fault_that_names_it():
    before = set(psutil.Process().children())
    with Sandbox(isolate=True) as sandbox:
        sandbox(build_job("return [1]"))
        (template,) = set(psutil.Process().children()) - before
        for process in [*template.children(), template]:
            process.rlimit(psutil.RLIMIT_FSIZE, (2**20, 2**20))
        with pytest.raises(SandboxError, match="ulimit -f"):
            sandbox(build_job("return [1]"))


def test_a_job_that_imports_a_large_library_is_still_isolated(sandbox):
    path = solutions.dagger.__file__
    assert is_refused(sandbox, f"import matplotlib.pyplot\nopen({path!r})")
    count_sockets = (
        "import stat, torch\nmodes = []\nfor descriptor in range(64):\n"
        "    try: modes.append(os.fstat(descriptor).st_mode)\n    except OSError: pass\n"
        "raise ValueError(sum(map(stat.S_ISSOCK, modes)))"
    )
    assert get_first_outcome(sandbox(build_job(count_sockets)))["message"] == "1"


def test_the_grader_compiles_only_what_is_valid_and_quick_and_does_not_warn(capfd):
    nested = "".join(f"{' ' * n}try: pass\n{' ' * n}finally:\n" for n in range(5)) + "     pass"
    program = [("x = 1 is 1", 3), ("def f(:", 1), (nested, 1), ("x = 1\n" * 5000, 1)]
    script = f"import l2s.checking.job; from {precompile_program.__module__} import *\n"
    script += f"print([*precompile_program({program!r})])"
    subprocess.run([sys.executable, "-"], input=script, text=True, check=True)
    assert capfd.readouterr() == ("[('x = 1 is 1', 3)]\n", "")


@pytest.mark.parametrize("comment", ["", "  # finally"], ids=["precompiled", "compiled in the job"])
def test_an_exception_has_its_line(sandbox, comment):
    outcome = get_first_outcome(sandbox(build_job(f"pass{comment}\nreturn 1 / 0")))
    assert (outcome["line_number"], outcome["source_line"]) == ("4", "return 1 / 0")
