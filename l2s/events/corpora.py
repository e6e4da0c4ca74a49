"""The two corpora that notebook 5 can run on."""

from typing import NamedTuple

import numpy as np

from l2s import datasets
from l2s.errors import InputError
from l2s.events.documents import Document
from l2s.events.generated import generate_corpus
from l2s.events.sentences import Sentence
from l2s.events.standoff import read_folder
from l2s.events.state import Reach, get_all_token_indices

GENERATED_SENTENCE_COUNT = 160
GENIA_ABSTRACT_COUNT = 200
GENIA_WINDOW = 10  # tokens; each trigger-argument pair in the window needs roll-outs
NOT_FETCHED = "To fetch the real corpus, run `l2s data get genia` in a terminal."


class Corpus(NamedTuple):
    training: list[Document]
    development: list[Document]
    reach: Reach


def load_corpus(name: str, rng: np.random.Generator) -> Corpus:
    """Return the corpus `name`: "generated" sentences, or a sample of the "genia" abstracts."""
    if name == "generated":
        training, development = (generate_corpus(GENERATED_SENTENCE_COUNT, rng) for _ in range(2))
        return Corpus(training, development, get_all_token_indices)
    if name != "genia":
        raise InputError(f'There is no corpus {name!r}. Choose "generated" or "genia".')
    if (directory := datasets.find("genia")) is None:
        raise InputError(f'{NOT_FETCHED} Or go back to CORPUS = "generated".')
    training, development = (
        [
            document
            for document in read_folder(directory / split)
            if document.name.startswith("PMID")
        ]
        for split in ("train", "devel")
    )
    sampled_indices = rng.permutation(len(training))[:GENIA_ABSTRACT_COUNT]
    return Corpus(
        [training[index] for index in sampled_indices], development, get_nearby_token_indices
    )


def get_nearby_token_indices(sentence: Sentence, stage: str, token: int) -> range:
    """Return the token indices within GENIA_WINDOW of `token`."""
    return range(token - GENIA_WINDOW, token + GENIA_WINDOW + 1)
