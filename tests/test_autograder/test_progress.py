import io
import threading

from autograder import progress


def test_a_bar_is_redrawn_while_a_step_runs(monkeypatch):
    redrawn = threading.Event()

    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            if "Building" in text and threading.current_thread() is not threading.main_thread():
                redrawn.set()
            return super().write(text)

    monkeypatch.setattr("sys.stderr", Terminal())
    monkeypatch.setattr(progress, "TICK_SECONDS", 0.01)
    with progress.show_progress("Building", 3, "steps"):
        assert redrawn.wait(timeout=60)
