import multiprocessing
import os
import signal
import zipfile

import pytest

from autograder.processes import CAN_FORK, map_in_workers
from autograder.submissions.download import open_download

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="workers are forked only on Linux")


def test_results_come_in_order_from_at_most_jobs_workers_which_then_end():
    results = list(map_in_workers(lambda item: (item, os.getpid()), range(20), jobs=3))
    assert [item for item, _ in results] == list(range(20))
    assert len({pid for _, pid in results} - {os.getpid()}) == 3
    assert not multiprocessing.active_children()


def test_the_item_of_a_killed_worker_is_done_by_the_coordinator():
    coordinator = os.getpid()

    def compute_square(number):
        if number == 2 and os.getpid() != coordinator:
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert list(map_in_workers(compute_square, range(6), jobs=2)) == [0, 1, 4, 9, 16, 25]


def test_an_exception_is_raised_in_the_coordinator():
    with pytest.raises(ZeroDivisionError):
        list(map_in_workers(lambda number: 1 / number, [2, 1, 0, 4], jobs=2))
    assert not multiprocessing.active_children()


def test_a_worker_does_not_move_the_offset_of_the_coordinators_file(tmp_path):
    (tmp_path / "input").write_bytes(b"abcdef")
    with (tmp_path / "input").open("rb", buffering=0) as file:

        def read_from(offset):
            file.seek(offset)
            return file.read(1), os.getpid()

        (first, first_pid), (second, _) = map_in_workers(read_from, [2, 4], jobs=2)
        assert (first, second, file.tell()) == (b"c", b"e", 0)
        assert first_pid != os.getpid()


def test_workers_and_their_coordinator_read_one_zip_at_once(tmp_path):
    contents = [f"# {number}\n".encode() * (50 * number + 1) for number in range(60)]
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"student_{number:02}/02_dagger.ipynb", content)
    with open_download(tmp_path / "class.zip") as download:

        def read_upload(index):
            return download[index].uploads[0].file.read_bytes(10**6), os.getpid()

        indices = (index for index in range(60) if read_upload(59 - index))
        results = list(map_in_workers(read_upload, indices, jobs=2))
    assert [content for content, _ in results] == contents
    assert os.getpid() not in {pid for _, pid in results}
