import pickle
import re
import subprocess
import sys

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy import io, sparse

from hetl._errors import TooLargeError
from hetl.io import ReadOptions, read_matrix, read_table
from tests.io.files import LABELS, NAMES, X, as_csv, read, save

FRAME = pd.DataFrame(X, columns=NAMES).assign(label=LABELS)


def write_matlab_73(path, **variables):
    """HDF5 laid out as MATLAB does: a 512-byte header, arrays transposed, text as UTF-16 codes."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            if sparse.issparse(value):
                node = file.create_group(name)
                node.update(data=value.data, ir=value.indices.astype("u8"), jc=value.indptr.astype("u8"))
                node.attrs["MATLAB_sparse"] = value.shape[0]
            elif isinstance(value, list):
                node = file.create_dataset(name, (1, len(value)), h5py.ref_dtype)
                node.attrs["MATLAB_class"] = np.bytes_("cell")
                for at, text in enumerate(value):
                    codes = np.array([[ord(c)] for c in text])
                    cell = file.create_dataset(
                        f"#refs#/{at}", data=codes.astype("u2" if codes.max() < 2**16 else "u4")
                    )
                    cell.attrs["MATLAB_class"] = np.bytes_("char")
                    node[0, at] = cell.ref
            else:
                file[name] = value.T
    with open(path, "r+b") as raw:
        raw.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_svmlight(path, first_index):
    entries = [" ".join(f"{at + first_index}:{v}" for at, v in enumerate(row) if v) for row in X]
    path.write_text("".join(f"{y} {row} # note\n" for y, row in zip(LABELS, entries, strict=True)), "utf-8")


def write_workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="About")
        FRAME.to_excel(book, sheet_name="Data", startrow=2, startcol=1)
        book.sheets["Data"]["A1"] = "A title"


WRITERS = {
    "plain.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "titled.xlsx": write_workbook,
    "plain.parquet": FRAME.to_parquet,
    "indexed.parquet": FRAME.set_axis([9, 4, 7, 1, 2]).astype({"label": "category"}).to_parquet,
    "embeddings.parquet": pd.DataFrame({"vector": list(X), "label": LABELS}).to_parquet,
    "unmarked.parquet": lambda path: FRAME.assign(label=[y.encode() for y in LABELS]).to_parquet(path),
    "delta.parquet": lambda path: parquet.write_table(
        pa.table(FRAME), path, use_dictionary=False, column_encoding={"label": "DELTA_BYTE_ARRAY"}
    ),
    "records.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "records.npy": lambda path: np.save(path, np.rec.fromarrays([*X.T, LABELS], names="a,b,c,label")),
    "arrays.npz": lambda path: np.savez(path, X=X, Label=LABELS, fold=np.arange(5)),
    "cells.mat": lambda path: io.savemat(path, {"fts": X, "label": np.array(LABELS, dtype=object)}),
    "columns.mat": lambda path: io.savemat(path, {"fts": sparse.csc_array(X.T), "label": LABELS}),
    "dense73.mat": lambda path: write_matlab_73(path, fts=X, label=LABELS),
    "sparse73.mat": lambda path: write_matlab_73(path, fts=sparse.csc_array(X), label=LABELS),
    "from_one.svm": lambda path: write_svmlight(path, 1),
    "from_zero.txt": lambda path: write_svmlight(path, 0),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, name):
    WRITERS[name](tmp_path / name)
    matrix, labels, _ = read(tmp_path / name)
    np.testing.assert_array_equal(matrix, X)
    assert labels == LABELS


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_off_binary_file_is_refused_by_name(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(b"" if path.suffix in (".svm", ".txt", ".jsonl") else path.read_bytes()[:-60])
    with pytest.raises(ValueError, match=name):
        read(path)


@pytest.mark.parametrize("dtype", ["float32", "uint8", ">f8", "float16", "bool"])
def test_read_matrix_takes_any_numeric_type(tmp_path, dtype):
    stored = np.array([[0, 200], [255, 1], [3, 0]]).astype(dtype)
    np.save(tmp_path / "x.npy", stored)
    matrix = read_matrix(tmp_path / "x.npy")
    assert matrix.dtype.kind == "f"
    np.testing.assert_array_equal(matrix, stored)


def test_read_matrix_keeps_sparse_and_names_what_it_leaves_out(tmp_path):
    sparse.save_npz(tmp_path / "x.npz", sparse.csr_array(X))
    np.testing.assert_array_equal(read_matrix(tmp_path / "x.npz").toarray(), X)
    with pytest.warns(UserWarning, match="'label' left out"):
        np.testing.assert_array_equal(read_matrix(save(tmp_path, as_csv())), X)


def test_several_matrices_or_sheets_must_be_chosen_from(tmp_path):
    np.savez(tmp_path / "x.npz", a=X, b=2 * X)
    with pd.ExcelWriter(tmp_path / "x.xlsx") as book:
        for name, values in (("a", X), ("b", 2 * X)):
            pd.DataFrame(values, columns=NAMES).to_excel(book, sheet_name=name, index=False)
    for path in (tmp_path / "x.npz", tmp_path / "x.xlsx"):
        with pytest.raises(ValueError, match=f"Name .*{path.name}:a"):
            read_matrix(path)
        np.testing.assert_array_equal(read_matrix(f"{path}:b"), 2 * X)


def test_a_workbook_gives_labels_as_shown_and_stored_numbers_as_stored(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "label"], [1.234, 7], ["2,5", "x"]):
        book.active.append(row)
    book.active["B2"].number_format = "000"
    book.save(tmp_path / "x.xlsx")
    matrix, labels, _ = read(tmp_path / "x.xlsx")
    assert (matrix.tolist(), labels) == ([[1.234], [2.5]], ["007", "x"])


@pytest.mark.parametrize("part", ["", ":X,y"])
def test_last_is_the_vector_beside_a_matrix(tmp_path, part):
    io.savemat(tmp_path / "x.mat", {"X": X, "y": [3, 1, 3, 1, 2]})
    matrix, labels, _ = read(f"{tmp_path}/x.mat{part}", ReadOptions(label="last"))
    assert (matrix.tolist(), labels) == (X.tolist(), list("31312"))


def test_damaged_text_in_parquet_is_refused_by_name(tmp_path):
    FRAME.to_parquet(path := tmp_path / "x.parquet", compression=None)
    path.write_bytes(path.read_bytes().replace("café".encode(), b"caf\xfb\xfb"))
    with pytest.raises(ValueError, match=r"x\.parquet could not be read"):
        read_table(path)


def test_a_damaged_parquet_footer_is_refused_by_name(tmp_path):
    pd.DataFrame({"weight": [1.0, 2.0]}).to_parquet(path := tmp_path / "x.parquet", row_group_size=1)
    optional, required = (b"\x25" + code + b"\x18\x06weight" for code in (b"\x02", b"\x00"))
    path.write_bytes(path.read_bytes().replace(optional, required))
    with pytest.raises(ValueError, match=r"x\.parquet could not be read"):
        read_table(path)


def test_matlab_73_text_beyond_16_bits(tmp_path):
    write_matlab_73(tmp_path / "x.mat", X=X[:2], label=["👍", "é"])
    assert read(tmp_path / "x.mat")[1] == ["👍", "é"]


def test_a_formula_without_a_saved_value_is_named(tmp_path):
    FRAME.assign(twice="=A2*2").to_excel(tmp_path / "x.xlsx", index=False)
    assert "'twice' left out" in read(tmp_path / "x.xlsx")[2]


def test_a_sparse_matrix_with_a_damaged_index_is_refused(tmp_path):
    damaged = sparse.csc_array(X)
    damaged.indices[0] = 10**9
    write_matlab_73(tmp_path / "x.mat", X=damaged)
    with pytest.raises(ValueError, match=r"x\.mat could not be read"):
        read_table(tmp_path / "x.mat")


def test_a_matlab_file_with_an_unknown_type_code_is_refused(tmp_path):
    io.savemat(path := tmp_path / "x.mat", {"X": X})
    doubles = np.array([9, X.nbytes], np.uint32).tobytes()  # the tag before the values: type and length
    path.write_bytes(path.read_bytes().replace(doubles, np.array([0, X.nbytes], np.uint32).tobytes()))
    with pytest.raises(ValueError, match=r"x\.mat could not be read"):
        read_table(path)


def test_complex_numbers_of_matlab_73_are_refused(tmp_path):
    write_matlab_73(tmp_path / "x.mat", X=np.ones((3, 2), [("real", float), ("imag", float)]))
    with pytest.raises(ValueError, match="'X' holds complex numbers"):
        read_table(tmp_path / "x.mat")


def test_json_lines_with_nested_fields(tmp_path):
    text = '{"pair": {"en": "Go.", "ja": "行け"}}\n\n{"pair": {"en": "No."}, "more": 1}\n'
    table = read_table(f"{save(tmp_path, text, 'x.jsonl')}:pair.ja")
    assert (table.documents(ReadOptions()), table.rows.tolist()) == (["行け", ""], [1, 3])
    with pytest.raises(ValueError, match="line 4: this is not one JSON object"):
        read_table(save(tmp_path, text + "[1]", "x.jsonl"))


@pytest.mark.parametrize("line", ['{"a": 1, "x": 1, "x": 5}', '{"pair": {"x": 1, "x": 5}}'])
def test_a_repeated_json_key_is_refused_and_not_overwritten(tmp_path, line):
    with pytest.raises(ValueError, match="line 2: the key 'x' occurs twice"):
        read_table(save(tmp_path, f'{{"x": 1}}\n{line}', "x.jsonl"))


@pytest.mark.parametrize(
    ("name", "tool"), [("x.h5ad", "anndata"), ("x.rda", "Rscript"), ("x.RDS", "Rscript")]
)
def test_other_formats_are_refused_with_a_conversion(tmp_path, name, tool):
    with pytest.raises(ValueError, match=f"files are not read. Convert it with: .*{tool}.*{name}"):
        read_table(save(tmp_path, "", name))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("name", "text", "converted"),
    [
        (
            "my pairs.tmx",
            "<tmx><tu><tuv><seg>Go\n<b>on</b>.</seg></tuv><tuv><seg>行け</seg></tuv></tu></tmx>",
            "pairs.tsv",
        ),
        ("x.arff", "% a remark\n@attribute a string\n@data\nGo on.,行け\n", "data.csv"),
    ],
)
def test_the_conversion_in_a_refusal_works(tmp_path, name, text, converted):
    with pytest.raises(ValueError, match="Convert it with: ") as refusal:
        read_table(save(tmp_path, text, name))
    command = str(refusal.value).partition("with: ")[2].replace("python -X", f"{sys.executable} -X")
    subprocess.run(command, shell=True, cwd=tmp_path, check=True)
    assert re.split("[\t,]", (tmp_path / converted).read_text("utf-8")) == ["Go on.", "行け\n"]


class LeavesATrace:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("name", ["x.npy", "x.npz", "x.pkl", "renamed.npy"])
def test_nothing_is_unpickled(tmp_path, name):
    objects, path = np.array([LeavesATrace(tmp_path / "trace")]), tmp_path / name
    writers = {"x.npy": np.save, "x.npz": np.savez}
    writers.get(name, lambda path, objects: path.write_bytes(pickle.dumps(objects)))(path, objects)
    with pytest.raises(ValueError, match=r"can run code|not a NumPy file"):
        read_table(path)
    assert not (tmp_path / "trace").exists()


def test_values_that_are_not_finite_are_located_in_every_format(tmp_path):
    spoilt = X.copy()
    spoilt[2, 1] = np.inf
    np.save(tmp_path / "x.npy", spoilt)
    sparse.save_npz(tmp_path / "x.npz", sparse.csr_array(spoilt))
    pd.DataFrame(spoilt, columns=NAMES).to_parquet(tmp_path / "x.parquet")
    save(tmp_path, "a 1:1\nb 1:2\n2:nan\n", "x.svm")
    places = {"npy": "row 3, column '#2'", "npz": "row 3, column 2", "parquet": "row 3, column 'höhe'"}
    for suffix, place in (places | {"svm": "line 3, column 2"}).items():
        with pytest.raises(ValueError, match=f"x.{suffix}, {place}"):
            read(tmp_path / f"x.{suffix}", ReadOptions())


def test_a_file_too_large_for_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HETL_MEMORY_GB", "0.0001")
    with pytest.raises(TooLargeError, match=r"Reading .*table\.csv needs about"):
        read_table(save(tmp_path, as_csv() * 1000))
