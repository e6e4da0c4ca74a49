import numpy as np
import pytest

from l2s import datasets
from l2s.errors import InputError
from l2s.events.corpora import load_corpus
from l2s.events.example import EXAMPLE_LEXICON, PAPER_EXAMPLE, TWO_CLAUSES
from l2s.events.features import EventFeatures
from l2s.events.gold import gold_sentences
from l2s.events.task import Extractor, event_task
from l2s.search import finish
from solutions.event_extraction import construct_events, event_loss, expert_action


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(datasets.CACHE_VARIABLE, str(tmp_path))


def test_the_expert_finds_every_event_of_the_two_examples():
    gold = gold_sentences([PAPER_EXAMPLE, TWO_CLAUSES])
    extractor = Extractor(EXAMPLE_LEXICON, EventFeatures(), construct_events)
    task = event_task(gold, extractor, expert_action, event_loss)
    assert [task.loss(start) for start in task.starts] == [3, 5]
    assert [task.loss(finish(task.expert, start)) for start in task.starts] == [0, 0]


def test_the_generated_development_sentences_are_new():
    corpus = load_corpus("generated", np.random.default_rng(0))
    training_texts = {document.text for document in corpus.training}
    assert sum(document.text in training_texts for document in corpus.development) <= 2


@pytest.mark.parametrize(("name", "advice"), [("genia", "l2s data get genia"), ("real", '"genia"')])
def test_missing_corpus_error_names_the_next_step(name, advice):
    with pytest.raises(InputError, match=advice):
        load_corpus(name, np.random.default_rng(0))


def test_the_real_corpus_is_a_sample_of_abstracts_and_all_the_development_ones(shared_data):
    datasets.fetch_dataset("genia", shared_data / "bionlp-st-2011-ge.tar.gz")
    training, development, _ = load_corpus("genia", np.random.default_rng(0))
    assert (len({document.name for document in training}), len(development)) == (200, 150)
    assert any(PAPER_EXAMPLE.text in document.text for document in development)
