"""Bytes to text."""

import codecs
import gzip
import math
from pathlib import Path

from charset_normalizer import from_bytes

from hetl._errors import TooLargeError
from hetl._memory import available_memory
from hetl.io._limits import LONGEST_LINE_BYTES, TEXT_COST, check_size, largest_content

_MARKED = ["utf_8", "utf_16", "utf_32"]
# Left to choose among all encodings, charset-normalizer misreads Windows-1252.
_UNMARKED = ["cp1252", "cp932", "utf_16_le", "utf_16_be"]
_MOST_NOISE = 0.5


def read_text(path: Path, origin: str, encoding: str | None) -> tuple[str, list[str]]:
    """The text of a file, gzipped or not, and a note if its encoding had to be inferred."""
    text, found = _decode(path, origin, encoding)
    inferred = encoding is None and not found.startswith("utf")
    notes = [f"not UTF-8; read as {found}. If that is wrong, give --encoding."] if inferred else []
    return text.replace("\0", "").replace("\ufeff", ""), notes


def _decode(path: Path, origin: str, given: str | None) -> tuple[str, str]:
    try:
        allowed = [*_MARKED, *([codecs.lookup(given).name] if given else _UNMARKED)]
    except LookupError:
        raise ValueError(f"--encoding {given!r} is not known; try cp1252, cp1251 or gb18030.") from None
    data = _content(path, origin)
    found = from_bytes(data, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    # best() takes valid UTF-8 for Shift JIS when the only words are labels such as "sí". Many NULs: UTF-16.
    favoured = "" if 20 * data[:999].count(0) > len(data[:999]) else "utf_8"
    best = min(found, key=lambda m: (m.encoding != favoured, m.chaos // 0.2, m.encoding), default=None)
    if best is None or (best.chaos > _MOST_NOISE and best.encoding in _UNMARKED and not given):
        raise ValueError(
            f"{origin} is not a text file in {given or 'a known encoding'}. Save it as UTF-8, or give its "
            "--encoding (cp1252 Western, cp1251 Cyrillic, cp932 Japanese, gb18030 Chinese)."
        )
    text = str(best).removesuffix("\x1a")  # the end-of-file mark that "copy a+b" leaves on Windows
    return text, "utf_8_sig" if best.bom and best.encoding == "utf_8" else best.encoding


def _content(path: Path, origin: str) -> bytes:
    size = stored = path.stat().st_size
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        if isinstance(file, gzip.GzipFile):  # seeking measures the content and keeps none of it
            size = file.seek(min(largest_content(stored), available_memory()) + 1)
            file.seek(0)
        check_size(size, stored, origin, TEXT_COST)
        data = file.read()
    start = 0
    while (stop := start + LONGEST_LINE_BYTES) < len(data):
        if not (start := max(data.rfind(end, start, stop) for end in (b"\n", b"\r")) + 1):
            raise TooLargeError(
                f"{origin} has a line longer than the limit, {LONGEST_LINE_BYTES / 1e6:g} MB."
            )
    return data
