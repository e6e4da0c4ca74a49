import os
import subprocess
import sys

import pytest

from l2s import __version__


def run_l2s(*arguments, **environment):
    command = [sys.executable, "-c", "from l2s.cli import main; main()", *arguments]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | environment
    )


def test_version_is_printed():
    assert run_l2s("--version").stdout == f"l2s-kit {__version__}\n"


@pytest.mark.parametrize(
    "arguments", ["data get β", "--verbose data get β", "data get β --verbose"]
)
def test_traceback_is_printed_only_with_verbose(arguments):
    result = run_l2s(*arguments.split(), PYTHONIOENCODING="cp1252")
    assert result.returncode == 1 and "'β'" in result.stderr
    assert ("Traceback" in result.stderr) == ("--verbose" in arguments)


def test_a_closed_pipe_is_not_reported_as_an_error():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", "from l2s.cli import main; main()", "data", "--help"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.stderr == b""
