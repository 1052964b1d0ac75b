import gzip
import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from esn_campaign import files
from esn_campaign.errors import InputError
from esn_campaign.files import File
from esn_campaign.reading import read_array

MATRIX = np.random.default_rng(0).normal(size=(6, 6))


def saved(name, save, *arguments, **options):
    save(content := io.BytesIO(), *arguments, **options)
    return File(name, content.getvalue())


ARRAYS = [
    saved("w.npy", np.save, MATRIX),
    saved("w.npz", np.savez_compressed, W=MATRIX),
    saved("w.mat", savemat, {"W": MATRIX, "note": "text"}),
    saved("w.txt", np.savetxt, MATRIX),
    saved("w.csv", np.savetxt, MATRIX, delimiter=",", header="weights"),
    File("w.txt.gz", gzip.compress(saved("", np.savetxt, MATRIX).content)),
]


@pytest.mark.parametrize("file", ARRAYS, ids=lambda file: file.name)
def test_arrays_keep_every_bit(file):
    assert np.array_equal(read_array(file), MATRIX)


def test_sparse_arrays_stay_sparse():
    matrix = sparse.coo_array(np.triu(MATRIX))
    for file in saved("w.npz", sparse.save_npz, matrix), saved("w.mat", savemat, {"W": matrix}):
        assert np.array_equal(read_array(file).toarray(), np.triu(MATRIX))


def test_one_of_several_arrays_needs_its_key():
    file = saved("w.npz", np.savez, W=MATRIX, cube=np.ones((2, 3, 4)))
    assert read_array(file, "cube").shape == (2, 3, 4)
    with pytest.raises(InputError, match=r"Set `key`.*W, cube"):
        read_array(file)


@pytest.mark.parametrize(
    "file",
    [
        saved("w.npy", np.save, np.array([{}], object)),
        saved("w.npy", np.save, MATRIX * 1j),
        File("w.npy", pickle.dumps(MATRIX)),
        *(
            File(file.name, file.content[:150])
            for file in ARRAYS
            if "w.txt" != file.name != "w.csv"
        ),
    ],
)
def test_pickles_and_damaged_files_are_refused(file):
    with pytest.raises(InputError, match=file.name):
        read_array(file)


def test_the_limit_applies_after_decompression(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 5000)
    for file in (
        File("w.csv.gz", gzip.compress(b"0\n" * 3000)),
        saved("w.npz", np.savez_compressed, np.zeros(1000)),
        saved("w.mat", savemat, {"W": np.zeros(1000)}, do_compression=True),
    ):
        with pytest.raises(InputError, match="over the limit"):
            read_array(file)


def test_threads_share_one_parse_and_the_file_still_travels():
    file = saved("w.txt", np.savetxt, MATRIX)
    with ThreadPoolExecutor(4) as pool:
        arrays = list(pool.map(read_array, [file] * 8))
    assert all(array is arrays[0] for array in arrays)
    copy = pickle.loads(pickle.dumps(file))
    assert copy == file
    assert np.array_equal(read_array(copy), MATRIX)


def test_running_out_of_memory_is_a_message():
    with pytest.raises(InputError, match="not enough memory"):
        File("big.csv", b"").parsed(lambda _: np.empty(2**55))
