"""The data sets are whole, unchanged and read correctly."""

import gzip
import hashlib
import re
from importlib.resources import files

import numpy as np
import pytest

from fitspec.data import mnist, nist, tutorial

NIST_SHAPES = {
    "Filip": (82, 10),
    "Longley": (16, 6),
    "NoInt1": (11, 1),
    "NoInt2": (3, 1),
    "Norris": (36, 1),
    "Pontius": (40, 2),
} | {f"Wampler{number}": (21, 5) for number in range(1, 6)}


def test_mnist_files_have_the_hashes_in_their_credits():
    folder = files("fitspec.data")
    hashes = re.findall(r"^([0-9a-f]{64})  (\S+)$", (folder / "README.md").read_text("utf-8"), re.MULTILINE)
    assert len(hashes) == 4
    for digest, name in hashes:
        unpacked = gzip.decompress((folder / "mnist_files" / f"{name}.gz").read_bytes())
        assert hashlib.sha256(unpacked).hexdigest() == digest


@pytest.mark.parametrize(("part", "m", "first"), [("train", 60_000, [5, 0, 4]), ("test", 10_000, [7, 2, 1])])
def test_mnist_loads(part, m, first):
    images, labels = mnist.load(part)
    assert (images.shape, images.dtype, labels.shape) == ((m, 784), np.uint8, (m,))
    assert labels[:3].tolist() == first
    assert not images[:, 0].any(), "the top left corner is blank, unless the header was misread"


def test_nist_names():
    assert set(nist.NAMES) == set(NIST_SHAPES)


@pytest.mark.parametrize("name", nist.NAMES)
def test_certified_coefficients_leave_the_certified_residual(name):
    data = nist.load(name)
    assert data.X.shape == NIST_SHAPES[name]
    assert data.intercept == (not name.startswith("NoInt"))
    X = np.column_stack([np.ones(len(data.y)), data.X]) if data.intercept else data.X
    text = (files("fitspec.data") / "nist_files" / f"{name}.dat").read_text("ascii")
    squares = float(re.search(r"^Residual +\d+ +(\S+)", text, re.MULTILINE)[1])
    assert np.sum((data.y - X @ data.certified) ** 2) == pytest.approx(squares, rel=1e-6, abs=1e-20)


@pytest.mark.parametrize(
    ("got", "digits"),
    [
        ([1, 200], 15),
        ([1.001, 200], 3),
        ([1.001, 202], 2),
        ([50, 200], 0),
        ([np.nan, 200], 0),
        ([1, np.inf], 0),
    ],
)
def test_correct_digits_are_the_worst_coefficients(got, digits):
    assert nist.correct_digits(got, [1, 200]) == pytest.approx(digits)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="'train' and 'test'"):
        mnist.load("validation")
    with pytest.raises(ValueError, match="Filip, Longley"):
        nist.load("filip")
    with pytest.raises(ValueError, match="shape"):
        nist.correct_digits([1], [1, 1])


def test_tutorial_points_are_the_seeded_ones_and_leave_the_global_generator_alone():
    np.random.seed(0)
    (x, on_line), (same_x, on_cosine) = tutorial.line(), tutorial.cosine()
    expected_x, noise = np.sort(np.random.rand(30)), np.random.randn(30)
    np.testing.assert_array_equal([x, same_x], [expected_x, expected_x])
    np.testing.assert_array_equal(on_line, 1.5 * x + 0.2 + noise * 0.05)
    np.testing.assert_array_equal(on_cosine, np.cos(1.5 * np.pi * x) + noise * 0.1)
