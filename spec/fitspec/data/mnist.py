"""MNIST: 60,000 handwritten digits to train on and 10,000 to test on."""

import gzip
from importlib.resources import files
from typing import Literal

import numpy as np
from numpy.typing import NDArray

_PREFIXES = {"train": "train", "test": "t10k"}


def load(part: Literal["train", "test"]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The images, one read-only row of 28×28 pixels from 0 to 255 each, and the digits they show."""
    if part not in _PREFIXES:
        raise ValueError(f"MNIST has the parts 'train' and 'test', not {part!r}")
    images = _read(f"{_PREFIXES[part]}-images-idx3-ubyte.gz", header_bytes=16)
    labels = _read(f"{_PREFIXES[part]}-labels-idx1-ubyte.gz", header_bytes=8)
    return images.reshape(len(labels), 28 * 28), labels.astype(np.int64)


def _read(name: str, header_bytes: int) -> NDArray[np.uint8]:
    packed = (files(__package__) / "mnist_files" / name).read_bytes()
    return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header_bytes)
