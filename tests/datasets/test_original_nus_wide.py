import shutil

import numpy as np
import pytest

from hetl_book.datasets import load_paired_task
from hetl_book.datasets.nus_wide import CONCEPTS
from tests.datasets.checks import assert_no_leak, assert_same

pytestmark = pytest.mark.usefixtures("own_cache")

# Row i carries concept i % 12: 10 stands for none, and 11 for both birds and buildings.
N_ROWS = 8040
KIND = np.arange(N_ROWS) % 12


@pytest.fixture
def download(tmp_path):
    def write(name, table, separator):
        path = tmp_path / "nus" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = (separator.join(map(str, row)) + separator for row in table.astype(int).tolist())
        path.write_bytes("\r\n".join([*rows, ""]).encode())

    for number, concept in enumerate(CONCEPTS):
        carried = np.isin(KIND, [number, 11] if number < 2 else [number])
        write(f"Groundtruth/AllLabels/Labels_{concept}.txt", carried[:, None], "")
    write("NUS_WID_Tags/AllTags1k.txt", np.eye(12)[KIND], "\t")
    write("Low_Level_Features/BoW_int.dat", np.c_[np.arange(N_ROWS), np.ones(N_ROWS)], " ")
    return tmp_path / "nus"


def test_the_papers_protocol(download):
    task = load_paired_task("NUS-WIDE", original=download)
    bridge = task.bridge
    parts = bridge.y_source, task.pair_classes, task.y_labeled, task.y_test
    assert [np.bincount(y).tolist() for y in parts] == [[n] * 10 for n in (500, 50, 10, 100)]
    np.testing.assert_array_equal(bridge.X_source.toarray().argmax(axis=1), bridge.y_source)
    np.testing.assert_array_equal(bridge.pairs[0].toarray().argmax(axis=1), task.pair_classes)
    np.testing.assert_allclose((task.X_test[:, 0] / task.X_test[:, 1]) ** 2, task.ids.test.astype(int))
    np.testing.assert_array_equal(KIND[task.ids.test.astype(int)], task.y_test)
    assert task.class_names[2] == "cars"
    assert_no_leak(task)


def test_the_collections_zip_files_need_no_unpacking(download):
    unpacked = load_paired_task("NUS-WIDE", original=download)
    for part in ("Groundtruth", "NUS_WID_Tags"):
        shutil.make_archive(download / part, "zip", download / part)
        shutil.rmtree(download / part)
    assert_same(load_paired_task("NUS-WIDE", original=download).bridge.X_source, unpacked.bridge.X_source)


@pytest.mark.parametrize("rows", [np.arange(N_ROWS), np.flatnonzero(KIND < 10)], ids=["all", "one concept"])
def test_a_feature_file_needs_no_sift(download, tmp_path, rows):
    (download / "Low_Level_Features/BoW_int.dat").unlink()
    np.save(tmp_path / "decaf.npy", np.c_[rows**2 + 0.5, -np.ones(len(rows))])
    task = load_paired_task("NUS-WIDE", original=download, features=tmp_path / "decaf.npy")
    np.testing.assert_allclose(-task.X_test[:, 0] / task.X_test[:, 1], task.ids.test.astype(int) ** 2 + 0.5)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (np.ones((5, 3)), "has 5 rows.* all 8040, or the 6700"),
        (np.array([[0.5, 1.5], [np.nan, 2.5], [0.1, 0.3]]), "decaf.npy.*row 2"),
        (np.array([{"pickled": True}]), "pickle"),
    ],
)
def test_a_wrong_feature_file_is_refused(download, tmp_path, features, message):
    np.save(tmp_path / "decaf.npy", features)
    with pytest.raises(ValueError, match=message):
        load_paired_task("NUS-WIDE", original=download, features=tmp_path / "decaf.npy")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2\n3 4\n", "BoW_int.dat has 2 rows, but Labels_birds.txt has 8040"),
        ("1 2\n3\n", "BoW_int.dat, line 2: 1 values, not 2"),
        ("1 -2\n", "BoW_int.dat, line 1: expected counts"),
    ],
)
def test_faults_name_the_file(download, content, message):
    (download / "Low_Level_Features/BoW_int.dat").write_text(content)
    with pytest.raises(ValueError, match=message):
        load_paired_task("NUS-WIDE", original=download)
