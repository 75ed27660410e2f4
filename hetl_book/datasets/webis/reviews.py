"""Readers for the files of Webis-CLS-10: reviews, bags of words and published translations."""

import html
import json
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from hetl_book.datasets.cache import memoised
from hetl_book.datasets.registry import fetch
from hetl_book.datasets.text import NUMBER

CLASS_NAMES = ("negative", "positive")
GERMAN_BOOKS = "webis-cls-10/processed-de-books/su.txt"


@dataclass(frozen=True)
class Review:
    """A review: its title on the first line of ``text``, and 1 as ``label`` if it is positive."""

    id: str
    text: str
    label: int

    @property
    def key(self) -> str:
        """What repeats have in common: the body, whatever its title, spacing and letter case."""
        title, _, body = self.text.partition("\n")
        return "".join((body or title).lower().split())


def review_file(language: str, category: str, part: str) -> str:
    """Return the registry path of a file of reviews."""
    return f"webis-cls-10/{language}/{category}/{part}.review"


def translation_file(language: str, category: str, full: bool = False) -> str:
    """Return the registry path of a test file's English translations; ``full`` asks for all 2000."""
    if language == "de" and not full:
        return GERMAN_BOOKS
    in_registry = language == "fr" and category != "music"
    folder = "webis-cls-10/translations" if in_registry else "originals/webis-cls-10"
    return f"{folder}/{language}_{category}_test_review.tsv"


@memoised
def read_reviews(language: str, category: str, part: str) -> list[Review]:
    """Read titles, bodies and ratings. The other fields name reviewers, and are never read."""
    reviews = []
    items = ElementTree.parse(fetch(review_file(language, category, part))).getroot()
    for row, item in enumerate(items):
        # Entities such as &quot; are escaped twice in the files.
        title, body = (html.unescape(item.findtext(tag, "")).strip() for tag in ("summary", "text"))
        text = f"{' '.join(title.split())}\n{body}"
        label = int(float(item.findtext("rating", "")) > 3)
        reviews.append(Review(f"{language}/{category}/{part}/{row}", text, label))
    return reviews


def read_translations(language: str, category: str, full: bool = False) -> list[str]:
    """Read the English translations of the first reviews of a test file, in lower case.

    Unless ``full``, those of German books are bags of words, so their words are in no useful order.
    """
    path = fetch(translation_file(language, category, full))
    if language == "de" and not full:
        bags = (" ".join(counts.elements()) for counts, _ in read_processed(path))
        return [bag.replace("<num>", NUMBER) for bag in bags]
    return _checked_translations(path, read_reviews(language, category, "test"))


def _checked_translations(path: Path, reviews: list[Review]) -> list[str]:
    """Read lines of a rating, a review and its translation. A line that is not its review's gives ""."""
    try:
        lines = [line.split("\t") for line in path.read_text(encoding="utf-8").rstrip().split("\n")]
        rows = [(float(rating) > 3, _joined(first), _joined(second)) for rating, first, second in lines]
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"{path} does not hold a rating and two lists of sentences on every line."
        ) from error
    if len(rows) != len(reviews):
        raise ValueError(f"{path} has {len(rows)} lines for {len(reviews)} reviews.")
    # The files' makers give the two texts in either order, so the reviews decide which is the translation.
    first_rows = list(zip(rows[:20], reviews, strict=False))
    english, own = sorted((1, 2), key=lambda at: sum(_overlap(row[at], r.text) for row, r in first_rows))
    texts = [
        str(row[english]) if row[0] == review.label and _overlap(row[own], review.text) > 0.5 else ""
        for row, review in zip(rows, reviews, strict=True)
    ]
    if strays := [number for number, text in enumerate(texts, start=1) if not text]:
        fault = f"{path}: {len(strays)} lines do not match their reviews, the first being line {strays[0]}."
        if len(strays) > len(texts) / 100:
            raise ValueError(fault)
        warnings.warn(f"{fault} Those pairs are left out.", stacklevel=2)
    return texts


def _joined(sentences: str) -> str:
    return "\n".join(" ".join(words) for words in json.loads(sentences)).replace("CUSTOM_NUMBER", NUMBER)


def _overlap(copy: Any, text: str) -> float:
    """The share of ``copy``'s runs of four letters that ``text`` has too, however the words were split."""
    copy, text = (re.sub(r"[\W\d_]", "", unicodedata.normalize("NFKC", t).lower()) for t in (copy, text))
    found = [copy[at : at + 4] in text for at in range(0, len(copy), 4)]
    return sum(found) / len(found) if found else 1.0


def read_processed(path: Path) -> Iterator[tuple[Counter[str], str]]:
    """Yield the term counts and the label of each line ``term:count ... #label#:positive``.

    A term may be empty or hold colons and any white space but the plain space.
    """
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
        for number, line in enumerate(file, start=1):
            if not line.strip():
                continue
            *fields, last = line.rstrip("\r\n ").split(" ")
            if not last.startswith("#label#:"):
                raise ValueError(f"{path}, line {number}: no '#label#:' at the end. Is it cut off?")
            counts: Counter[str] = Counter()
            for field in filter(None, fields):
                term, colon, count = field.rpartition(":")
                if not (colon and count.isdecimal()):
                    raise ValueError(f"{path}, line {number}: {field!r} is not term:count.")
                if term:
                    counts[term] += int(count)
            yield counts, last.removeprefix("#label#:")
