"""A recurrent network that reads handwriting, and the batches that it is trained on."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from l2s.handwriting import LETTERS, PIXELS
from l2s.labelling import Labelling
from l2s.search import Policy
from l2s.seeding import seed_torch

Batch = tuple[torch.Tensor, torch.Tensor]  # images, and the indices of their gold letters


class Decoder(torch.nn.Module):
    """A GRU whose input is an image and the previous letter's embedding. Letters are 0 to 25."""

    def __init__(self, rng: np.random.Generator, units: int = 64, pixels: int = PIXELS) -> None:
        super().__init__()
        with seed_torch(rng):
            self.letters = torch.nn.Embedding(len(LETTERS) + 1, units // 2)
            self.cell = torch.nn.GRUCell(pixels + units // 2, units)
            self.output = torch.nn.Linear(units, len(LETTERS))

    def start(self, words: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the start-symbol index and a zero hidden state, for a batch of `words` words."""
        return torch.full((words,), len(LETTERS)), torch.zeros(words, self.cell.hidden_size)

    def forward(
        self, image: torch.Tensor, previous: torch.Tensor, memory: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the logits, of shape (words, 26), and the new hidden state.

        `image` has shape (words, pixels), `previous` has one letter index for each word, and
        `memory` is the previous hidden state.
        """
        hidden_state = self.cell(torch.cat([image, self.letters(previous)], dim=1), memory)
        return self.output(hidden_state), hidden_state


def as_policy(decoder: Decoder) -> Policy:
    """Return the greedy policy of `decoder`. It caches outputs, so training must be complete."""

    @lru_cache(maxsize=64)
    def decode_step(images: bytes, history: tuple[str, ...]) -> tuple[torch.Tensor, torch.Tensor]:
        if history:
            previous = torch.tensor([LETTERS.index(history[-1])])
            _, hidden_state = decode_step(images, history[:-1])
        else:
            previous, hidden_state = decoder.start(1)
        image = np.frombuffer(images, bool, PIXELS, offset=PIXELS * len(history))
        with torch.inference_mode():
            return decoder(torch.from_numpy(image[None].astype(np.float32)), previous, hidden_state)

    def choose_letter(state: Labelling) -> str:
        logits, _ = decode_step(state.inputs.tobytes(), state.history)
        return LETTERS[int(logits.argmax())]

    return choose_letter


def make_batches(
    words: Sequence[Labelling], rng: np.random.Generator, size: int = 32
) -> list[Batch]:
    """Group `words` into batches of equal-length words, and return them in random order."""
    by_length = defaultdict(list)
    for word in words:
        by_length[len(word.inputs)].append(word)
    batches: list[Batch] = []
    for group in by_length.values():
        images = torch.from_numpy(np.array([word.inputs for word in group], np.float32))
        gold = torch.tensor([[LETTERS.index(letter) for letter in word.gold] for word in group])
        batches += zip(images.split(size), gold.split(size), strict=True)
    return [batches[index] for index in rng.permutation(len(batches))]
