import multiprocessing
from typing import NamedTuple

import psutil
import pytest

from autograder.gradebook.serialization import to_json
from autograder.grading.workers import grade_versions
from autograder.reference_source import get_reference_source
from l2s.answers.cells import Cell


class Version(NamedTuple):
    notebook: str
    source: str


VERSIONS = [
    Version("02_dagger", get_reference_source("linear_schedule")),
    Version("02_dagger", "def linear_schedule(ramp, n):\n    return [1.0] * n"),
    Version("04_searn", get_reference_source("expert_probability")),
    Version("04_searn", ""),
    Version("99_removed", ""),
]


def load_inputs(version):
    return to_json([Cell("code", version.source)]).encode(), None


def list_workers():
    return multiprocessing.active_children()


@pytest.fixture(scope="module")
def expected(grader):
    return dict(grade_versions(grader, VERSIONS, load_inputs))


def test_workers_give_the_results_of_one_process_and_then_end(grader, expected, monkeypatch):
    monkeypatch.setattr(grader, "jobs", 2)
    assert dict(grade_versions(grader, VERSIONS, load_inputs)) == expected
    assert [version.notebook for version in expected if expected[version][1]] == ["99_removed"]
    assert not list_workers()


def test_a_killed_worker_is_a_fault_of_its_own_notebook_alone(grader, expected, monkeypatch):
    monkeypatch.setattr(grader, "jobs", 2)

    def kill_first_worker(version):
        if version == VERSIONS[0]:
            (worker,) = list_workers()
            worker.kill()
        return load_inputs(version)

    outcomes = dict(grade_versions(grader, VERSIONS, kill_first_worker))
    assert "killed" in outcomes[VERSIONS[0]][1]
    for version in VERSIONS[1:]:
        assert outcomes[version] == expected[version]


def test_a_worker_keeps_no_file_of_the_coordinator_open(grader, monkeypatch, tmp_path):
    monkeypatch.setattr(grader, "jobs", 2)
    with (tmp_path / "lock").open("w") as lock:
        outcomes = grade_versions(grader, VERSIONS[:2], load_inputs)
        next(outcomes), next(outcomes)
        workers = [psutil.Process(worker.pid) for worker in list_workers()]
        open_paths = [file.path for worker in workers for file in worker.open_files()]
        outcomes.close()
    assert len(workers) == 2
    assert lock.name not in open_paths


def test_a_replacement_worker_reports_only_its_own_exception(grader, expected, monkeypatch):
    monkeypatch.setattr(grader, "jobs", 2)
    versions = [Version("99_removed", source) for source in "abc"]

    def kill_first_workers(version):
        for worker in list_workers() if version != versions[-1] else ():
            worker.kill()
            worker.join()
        return load_inputs(version)

    outcomes = dict(grade_versions(grader, versions, kill_first_workers))
    assert outcomes[versions[-1]] == expected[VERSIONS[-1]]
