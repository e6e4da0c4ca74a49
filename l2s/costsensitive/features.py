"""Binary features, hashed to positions in one weight vector.

A state's features come in blocks. A block that many states share, such as a word's spelling, is
hashed once, stored once and scored once.
"""

import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

HASH_TYPE = np.dtype("<u4")

Block: TypeAlias = bytes
"""Packed 32-bit feature hashes. Unlike an array, a block is hashable."""

Features: TypeAlias = tuple[Block, ...]
"""A classifier's input, as in `(hash_features(["word=the", "previous tag=VERB"]),)`."""


HASH_MULTIPLIER = np.uint32(0x9E3779B1)  # odd, so multiplication permutes the 32-bit hashes


def hash_features(names: Iterable[str]) -> Block:
    """Return the block of the distinct `names`. The hashes are platform-independent."""
    hashes = [crc32(name.encode()) for name in dict.fromkeys(names)]
    return struct.pack(f"<{len(hashes)}I", *hashes)


def unpack_hashes(block: Block) -> NDArray[np.uint32]:
    """Return the hashes of `block` as a read-only array."""
    return np.frombuffer(block, HASH_TYPE)


@lru_cache(maxsize=50_000)
def cross_features(block: Block, context: str) -> Block:
    """Return the conjunction of each feature of `block` with `context`.

    The hashes are combined by multiplication and addition modulo 2^32. CRC-32 is linear under XOR,
    so XOR would map many different conjunctions to one hash.
    """
    return (unpack_hashes(block) * HASH_MULTIPLIER + np.uint32(crc32(context.encode()))).tobytes()
