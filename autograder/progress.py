"""Progress bars whose clocks run during a long step too."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

TICK_SECONDS = 1


@contextmanager
def show_progress(description: str, total: int, unit: str) -> Iterator[Any]:
    """Yield a `tqdm` bar, which a terminal shows and redraws each second until the block ends."""
    finished = threading.Event()
    with tqdm(desc=description, total=total, unit=f" {unit}", leave=False, disable=None) as bar:

        def redraw_bar() -> None:
            while not finished.wait(TICK_SECONDS):
                bar.refresh()

        thread = threading.Thread(target=redraw_bar, daemon=True)
        thread.start()
        try:
            yield bar
        finally:
            finished.set()
            thread.join()
