"""Say which pairs of texts are not translations of each other, and why, from the pairs alone."""

import warnings
import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import compress

import numpy as np
from scipy import optimize, special, stats

from hetl._typing import Array, Mask
from hetl._validation import check_halves
from hetl.paired.agreement import NoSignalWarning, PairAssessment
from hetl.paired.agreement.mixture import NullScale
from hetl.paired.agreement.weigh import ALARMING_SHARE, FEWEST_PAIRS, SIGNIFICANCE
from hetl.paired.texts._align import shifted_stretches
from hetl.paired.texts._cues import RULES, SURFACE, Cues, is_copy
from hetl.paired.texts._decoys import RESIZED, decoys
from hetl.paired.texts._encoder import Encoder, embedder
from hetl.paired.texts._lexicon import WINDOW
from hetl.paired.texts._scan import MOST_CHARACTERS, beginnings, checked_texts, lengths

# The sample ends at this many pairs, or sooner at this many meetings of two words.
MOST_SAMPLED, MOST_MEETINGS = 10_000, 6_000_000
# How much of the sample is spoilt into decoys; an encoder has to read each of those.
MOST_SPOILT, MOST_SPOILT_FOR_ENCODER, MOST_SPOILT_CHARACTERS = 2000, 300, 600_000
PENALTY, N_ROUNDS, TRUSTED_SHARE = 0.01, 3, 0.7
LEAST_PRIOR = 0.005
# The highest log odds of a pair that a rule condemns.
CONDEMNED = -3.0


class ShiftWarning(UserWarning):
    """In a stretch of pairs, the true partners lie on other lines."""


def assess_texts(
    source_texts: Iterable[str],
    target_texts: Iterable[str],
    *,
    encoder: str | Encoder | None = None,
    line_numbers: Sequence[int] | Array | None = None,
) -> PairAssessment:
    """Weigh each pair of texts by the chance that one translates the other. No labels or model are needed.

    A lexicon and the usual lengths are learnt from a sample of the pairs, and a logistic regression learns
    to tell the sample from spoilt copies of it. Time and memory are linear in the number of pairs.

    Parameters
    ----------
    source_texts, target_texts : sequences of str
        Sentences or short documents in any script. Item i of both is meant to say the same.
    encoder : str or callable, optional
        The name or folder of a sentence-transformers model, whose cosine becomes one more cue; it needs the
        ``models`` extra. Or a function from a list of texts to an array with a row for each.
    line_numbers : sequence of int, optional
        What a warning calls the pairs; 1, 2, 3 and so on by default.

    Returns
    -------
    PairAssessment
        With a reason for each weight below 0.5. Its share of bad pairs is rough and tends to be low, and
        fluent but poor translations are not found.

    Warns
    -----
    ShiftWarning
        If the halves are out of step in some stretch; :func:`align_texts` repairs that.
    NoSignalWarning
        If the pairs look unrelated or are too few (under 10 distinct), or over 80% of them look wrong.
    """
    source, target = checked_texts(source_texts, "source_texts"), checked_texts(target_texts, "target_texts")
    if len(source) != len(target):
        raise ValueError(
            f"source_texts has {len(source):,} texts and target_texts has {len(target):,}, so they are not "
            "pairs. align_texts finds the lines that belong together."
        )
    if hasattr(source_texts, "iloc") and hasattr(target_texts, "iloc"):
        check_halves(source_texts, target_texts, ("source_texts", "target_texts"))
    embed = None if encoder is None else embedder(encoder)
    shifts, is_shifted = list(shifted_stretches(source, target)), np.zeros(len(source), bool)
    for start, stop, _ in shifts:
        is_shifted[start:stop] = True
    if shifts:
        lines = np.arange(1, len(source) + 1) if line_numbers is None else np.asarray(line_numbers)
        warnings.warn(_shift_message(shifts, lines), ShiftWarning, stacklevel=2)

    sample = _sample(source, target, ~is_shifted)
    cues, log_odds, spoilt, p_value = _score(source, target, sample, embed)
    is_condemned = is_shifted | np.any([cues[name] for name in RULES], axis=0)
    # Real faults spread over the decoys' range and above it, so this misses the mildest of them.
    levels = np.array([0.5, 0.7, 0.9])
    bounds = np.quantile(np.concatenate([*spoilt.values()]), levels)
    below = np.mean((log_odds[:, None] < bounds) & ~is_condemned[:, None], axis=0)
    prior = np.clip((below / levels).min() / max(1 - is_condemned.mean(), 1e-9), LEAST_PRIOR, 1 - LEAST_PRIOR)
    log_odds, null = log_odds - special.logit(prior), spoilt["random"] - special.logit(prior)
    log_odds[is_condemned] = log_odds[is_condemned].clip(max=CONDEMNED)
    # A copy is useless, but is at least about the same thing: it ranks just above random partners.
    log_odds[cues["copy"] > 0] = min(CONDEMNED, np.quantile(null, 0.95))
    has_signal = p_value < SIGNIFICANCE
    weights = special.expit(log_odds) * has_signal
    share = float(max(1 - (1 - is_condemned.mean()) * (1 - prior), np.mean(weights < 0.5)))
    if share > ALARMING_SHARE and is_shifted.mean() < 0.5:
        warnings.warn(_no_signal_message(len(sample), cues["copy"], p_value), NoSignalWarning, stacklevel=2)
    return PairAssessment(
        weights=weights,
        scores=NullScale(null)(log_odds),
        bad_share=share,
        bad_share_interval=(float(is_condemned.mean()), 1.0),
        uncertain=True,
        has_signal=has_signal,
        p_value=p_value,
        n_distinct=len(set(zip(source, target, strict=True))),
        solver="texts",
        reasons=np.where(weights < 0.5, _reasons(cues, is_shifted), ""),
        shifts=tuple(shifts),
    )


def _sample(source: list[str], target: list[str], is_eligible: Mask) -> list[tuple[str, str]]:
    """Pairs to learn from, in an order that only their content decides. None is a copy or repeats a half."""
    pairs = list(dict.fromkeys(compress(zip(source, target, strict=True), is_eligible)))
    pairs.sort(key=lambda pair: zlib.crc32("\t".join(pair).encode(errors="replace")))
    by_source = dict(pairs[: 10 * MOST_SAMPLED])
    pairs = list({second: (first, second) for first, second in by_source.items()}.values())[:MOST_SAMPLED]
    if not pairs:
        return []
    one, other = beginnings(*zip(*pairs, strict=True))
    meetings = one.counts * np.minimum(other.counts, WINDOW) * ~is_copy(one, other)
    return [pairs[i] for i in np.flatnonzero((meetings > 0) & (np.cumsum(meetings) <= MOST_MEETINGS))]


def _score(
    source: list[str],
    target: list[str],
    sample: list[tuple[str, str]],
    embed: Callable[[Sequence[str]], Array] | None,
) -> tuple[dict[str, Array], Array, dict[str, Array], float]:
    """The pairs' cues, their log odds of being good, the decoys' by kind, and the p-value of no signal."""
    if len(sample) < FEWEST_PAIRS:
        nothing = np.zeros(len(source))
        cues = Cues(source[:1], target[:1], None)(source, target, np.full((1, len(source)), -1))
        return cues, nothing, {"random": np.linspace(-1, 1, 100)}, 1.0
    halves = [list(half) for half in zip(*sample, strict=True)]
    measure = Cues(halves[0], halves[1], embed)
    sizes = np.cumsum((lengths(halves[0]) + lengths(halves[1])).clip(max=2 * MOST_CHARACTERS))
    size = min(
        int(np.sum(sizes <= MOST_SPOILT_CHARACTERS)), MOST_SPOILT_FOR_ENCODER if embed else MOST_SPOILT
    )
    first, second = halves[0][:size], halves[1][:size]
    own = measure(first, second, np.arange(len(first))[None])
    spoilt = {kind: measure(*pairs) for kind, pairs in decoys(first, second, measure.rarity)}
    # A half of the wrong length shows in other cues than one with the wrong content.
    groups = [[spoilt[kind] for kind in spoilt if (kind in RESIZED) == wanted] for wanted in (True, False)]
    blends = [_blend(_table(own), np.vstack([_table(kind) for kind in group])) for group in groups]

    def log_odds(cues: dict[str, Array]) -> Array:
        table = _table(cues)
        return -special.logsumexp([table @ slopes - intercept for slopes, intercept in blends], 0, b=0.5)

    position = {pair: number for number, pair in enumerate(sample)}
    parents = np.array([[position.get(pair, -1) for pair in zip(source, target, strict=True)]])
    cues = measure(source, target, parents)
    # Unrelated halves differ in length and numbers too, but leave both halves unexplained.
    better = "shortfall, better half"
    cues["related"] = cues[better] < np.quantile(spoilt["random"][better], 0.03)
    p_value = _p_value(own, spoilt["random"], [name for name in (*SURFACE, "encoder") if name in own])
    if p_value > SIGNIFICANCE / 2:
        # A lexicon flatters the pairs that it was learnt from, so it is tested on others.
        measure, rest = Cues(first[::2], second[::2], None), (first[1::2], second[1::2])
        strangers = np.full((1, len(rest[0])), -1)
        own, rolled = measure(*rest, strangers), measure(rest[0], [*rest[1][1:], rest[1][0]], strangers)
        p_value = min(p_value, _p_value(own, rolled, ["shortfall, worse half"]))
    return (
        cues,
        log_odds(cues),
        {kind: log_odds(each) for kind, each in spoilt.items()},
        min(1.0, 2 * p_value),
    )


def _table(cues: dict[str, Array]) -> Array:
    return np.column_stack([cue for name, cue in cues.items() if name not in (*RULES, "related")])


def _p_value(own: dict[str, Array], swapped: dict[str, Array], names: list[str]) -> float:
    """One-sided paired t-tests that random partners raise the cues, with Bonferroni's correction."""
    rises = np.array([swapped[name] - own[name] for name in names], dtype=float)
    t = rises.mean(axis=1) / (stats.sem(rises, axis=1) + 1e-9)
    return float(len(names) * stats.t.sf(t.max(), rises.shape[1] - 1))


def _blend(own: Array, spoilt: Array) -> tuple[Array, float]:
    """Logistic regression of the decoys against the best pairs, in which no cue may speak for a pair."""
    mean, deviation = spoilt.mean(axis=0, dtype=float), spoilt.std(axis=0, dtype=float) + 1e-3
    own, spoilt = (own - mean) / deviation, (spoilt - mean) / deviation

    def loss(parameters: Array, trusted: Array) -> tuple[float, Array]:
        slopes, intercept = parameters[:-1], parameters[-1]
        good, bad = intercept - trusted @ slopes, intercept - spoilt @ slopes
        value = np.logaddexp(0, -good).mean() + np.logaddexp(0, bad).mean() + PENALTY * slopes @ slopes
        missed, passed = special.expit(-good) / len(good), special.expit(bad) / len(bad)
        gradient = missed @ trusted - passed @ spoilt + 2 * PENALTY * slopes
        return value, np.append(gradient, passed.sum() - missed.sum())

    parameters, trusted = np.zeros(len(mean) + 1), own
    for _ in range(N_ROUNDS):
        bounds = [(0, None)] * len(mean) + [(None, None)]
        parameters = optimize.minimize(loss, parameters, (trusted,), jac=True, bounds=bounds).x
        doubt = own @ parameters[:-1]
        trusted = own[doubt <= np.quantile(doubt, TRUSTED_SHARE)]
    slopes = parameters[:-1] / deviation
    return slopes, float(parameters[-1] + mean @ slopes)


def _reasons(cues: dict[str, Array], is_shifted: Mask) -> Array:
    """What is most plainly wrong with each pair, supposing that something is."""
    is_related = cues.get("related", False)
    plain = {
        "copy": cues["copy"] > 0,
        "shifted": is_shifted,
        "wrong language": ((cues["script"] > 0) | (cues["language"] > 0.5)) & (cues["empty"] == 0),
        "cut off": (cues["empty"] > 0) | (is_related & (cues["length"] > 0.35)),
        "numbers differ": is_related & (cues["numbers"] > 0),
    }
    return np.array([*plain, "unrelated"], dtype=object)[
        np.argmax([*plain.values(), is_shifted | True], axis=0)
    ]


def _shift_message(shifts: list[tuple[int, int, int]], lines: Array) -> str:
    start, stop, offset = shifts[0]
    more = f" So do {len(shifts) - 1:,} later stretches." if len(shifts) > 1 else ""
    return (
        f"The halves are shifted by {abs(offset):,} from line {lines[start]:,} and stay out of step to line "
        f"{lines[stop - 1]:,}: the partners come {'later' if offset > 0 else 'earlier'} in the second half."
        f"{more} hetl weigh --realign, or align_texts, repairs that."
    )


def _no_signal_message(n_sampled: int, copies: Array, p_value: float) -> str:
    if p_value < SIGNIFICANCE:
        return f"The pairs carry almost no signal: over {ALARMING_SHARE:.0%} of them look wrong."
    if copies.mean() > ALARMING_SHARE:
        reason = "the halves are copies of each other"
    elif n_sampled < FEWEST_PAIRS:
        reason = f"it takes {FEWEST_PAIRS} pairs with distinct halves to show any, and there are {n_sampled}"
    else:
        reason = f"their halves agree no more than at random (p = {p_value:.2g})"
    return f"The pairs carry no signal: {reason}. Every weight is 0."
