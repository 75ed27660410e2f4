import shutil

import numpy as np
import pytest

from hetl_book.datasets import load_paired_task
from hetl_book.datasets.reuters import TOPICS, read_index
from tests.datasets.checks import assert_no_leak, assert_same

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def download(tmp_path):
    """Column t + 1 is -1 for topic t, and column 7 holds the row's number from 1."""
    root = tmp_path / "download" / "rcv1rcv2aminigoutte"
    for name, n, more in (
        ("EN/Index_EN-EN", 3100, " 9:1"),
        ("EN/Index_GR-EN", 3600, ""),
        ("GR/Index_GR-GR", 3600, ""),
    ):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{TOPICS[i % 6]} {i % 6 + 1}:-1.0 7:{i + 1}{more} \n" for i in range(n)))
        path.with_name(f"._{path.name}").write_bytes(b"\x00\x05\x16\x07 Mac OS X")
    return root


def row_numbers(X):
    X = X.toarray()
    return np.rint(-X[:, 6] / X[:, :6].sum(axis=1)).astype(int) - 1


def test_negative_values_and_a_bare_topic(tmp_path):
    (tmp_path / "index").write_bytes(b"ECAT 1:-4.267123 3:2 \r\nM11\nC15 2:1e-1\n\n")
    index = read_index(tmp_path / "index")
    assert index["X"].toarray().tolist() == [[-4.267123, 0, 2], [0, 0, 0], [0, 0.1, 0]]
    assert [TOPICS[topic] for topic in index["y"]] == ["ECAT", "M11", "C15"]


@pytest.mark.parametrize("packed", [None, "bztar", "zip"])
def test_the_papers_protocol(download, tmp_path, packed):
    original = shutil.make_archive(tmp_path / "rcv", packed, download.parent) if packed else download.parent
    task = load_paired_task("GE", seed=2, original=original)
    bridge = task.bridge
    assert (len(bridge.y_source), bridge.n_pairs, len(task.y_test)) == (3000, 500, 3000)
    assert np.bincount(task.y_labeled).tolist() == [5] * 6
    np.testing.assert_array_equal(*map(row_numbers, bridge.pairs))
    np.testing.assert_array_equal(row_numbers(bridge.X_source) % 6, bridge.y_source)
    np.testing.assert_array_equal(row_numbers(task.X_test) % 6, task.y_test)
    assert bridge.X_source[:, 7].nnz == 3000  # only stories written in English have this term
    assert bridge.pairs[0][:, 7].nnz == 0
    assert task.ids.test[0] == f"GR/{row_numbers(task.X_test)[0]}"
    assert_no_leak(task)


def test_fetched_files_give_the_task_of_a_download(download, publish):
    publish(
        {f"originals/reuters/{p.parent.name}/{p.name}": p.read_bytes() for p in download.glob("*/Index*")}
    )
    assert_same(*(load_paired_task("GE", original=place).X_test for place in ("fetch", download)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("C15 1:1\nSPORT 1:1", "Index_GR-EN: the topic 'SPORT'"),
        ("C15 0:1", "Index_GR-EN must number its columns from 1"),
        ("C15 1:nan", "Index_GR-EN must .* finite values"),
        ("C15 1:1 2", "line 1: '2' is not index:value"),
        ("C15 1:1", r"\(3600 stories\) and its translation .* \(1\)"),
        ("", "Index_GR-EN holds no"),
    ],
)
def test_faults_name_the_file(download, content, message):
    (download / "EN/Index_GR-EN").write_text(content)
    with pytest.raises(ValueError, match=message):
        load_paired_task("GE", original=download)
