"""Saving never leaves half a file, and loading never unpickles."""

import os
import pickle

import numpy as np
import pytest

from fitspec_reference import load_theta, save_theta

THETA = np.array([0.1, -2e-300, 3e300])


@pytest.mark.parametrize("name", ["theta.npy", "no suffix", "θ é.weights"])
def test_exactly_the_named_file_is_written(tmp_path, name):
    save_theta(THETA, str(tmp_path / name))
    assert os.listdir(tmp_path) == [name]
    np.testing.assert_array_equal(load_theta(tmp_path / name), THETA)
    np.testing.assert_array_equal(np.load(tmp_path / name), THETA)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(file, array):
        file.write(b"\x93NUMPY")
        raise OSError("No space left on device")

    path = tmp_path / "theta.npy"
    save_theta(THETA, path)
    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        save_theta([1.0], path)
    with pytest.raises(ValueError, match="NaN"):
        save_theta([np.nan], path)
    assert os.listdir(tmp_path) == ["theta.npy"]
    np.testing.assert_array_equal(load_theta(path), THETA)


def test_saving_through_a_link_replaces_its_target(tmp_path):
    target, link = tmp_path / "target.npy", tmp_path / "link.npy"
    save_theta([1.0], target)
    link.symlink_to(target)
    save_theta(THETA, link)
    assert link.is_symlink()
    np.testing.assert_array_equal(load_theta(target), THETA)


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "theta.npy"
    path.touch(mode=0o600)
    mode = path.stat().st_mode
    save_theta(THETA, path)
    assert path.stat().st_mode == mode


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        save_theta(THETA, tmp_path / "absent" / "theta.npy")


def test_pickles_are_refused_and_not_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    np.save(tmp_path / "objects.npy", np.array([MakesAFolder()]))
    (tmp_path / "plain.npy").write_bytes(pickle.dumps(MakesAFolder()))
    for name in "objects.npy", "plain.npy":
        with pytest.raises(ValueError, match=f"{name} is not a .npy file of numbers"):
            load_theta(tmp_path / name)
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize("kept", [0, 20, -1])
def test_a_truncated_file_is_refused(tmp_path, kept):
    path = tmp_path / "theta.npy"
    save_theta(THETA, path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ValueError, match=r"not a \.npy file"):
        load_theta(path)
