"""Cases beyond the paper's table and the null model, which tests/test_claims.py gives to every rule."""

import numpy as np
import pandas as pd
import pytest

from hetl_book.record import read_record
from hetl_book.record.ledger import Verdict
from hetl_book.tjm import accuracy, convergence, planted, sensitivity


@pytest.mark.parametrize("claim", accuracy.CLAIMS, ids=lambda claim: claim.statement[:30])
def test_equal_methods_seldom_pass_by_sampling_noise(claim):
    table, rng = accuracy.no_transfer(accuracy.PAPER), np.random.default_rng(0)
    scored = 300  # about the size of the Webcam target
    noisy = (0 * table + 100 * rng.binomial(scored, table / 100) / scored for _ in range(60))
    passes = [claim.judge.rule(draw).verdict == Verdict.REPRODUCED for draw in noisy]
    assert np.mean(passes) < 0.2  # "the best of three, and low among five" holds by chance in 2 of 15


def test_a_poor_tjm_fails_the_claims_about_it():
    table = accuracy.PAPER.assign(TJM=accuracy.PAPER["TJM"] - 20)
    found = {claim.judge.rule(table).verdict for claim in accuracy.CLAIMS if "TJM" in claim.statement}
    assert found == {Verdict.NOT_REPRODUCED}


@pytest.mark.parametrize(
    ("gains", "expected"),
    [((5, 7), Verdict.REPRODUCED), ((5, 10), Verdict.PARTLY), ((5, 15), Verdict.NOT_REPRODUCED)],
)
def test_stability_follows_the_span(gains, expected):
    table = accuracy.PAPER[["NN", "NN"]].set_axis(["low", "high"], axis=1) + list(gains)
    assert sensitivity.CLAIMS[0].judge.rule(table).verdict == expected


def test_a_rising_objective_costs_convergence_its_verdict():
    judge = convergence.CLAIMS[0].judge
    rounds = judge.runs().assign(accuracy=lambda rounds: rounds["round"].clip(upper=3))
    assert judge.rule(rounds.assign(objective=1 / rounds["round"])).verdict == Verdict.REPRODUCED
    assert judge.rule(rounds.assign(objective=rounds["round"])).verdict == Verdict.PARTLY


@pytest.mark.parametrize(("page", "setting"), [(accuracy, {"reg": 100}), (planted, {"share": 0.5})])
def test_runs_recorded_with_other_settings_change_no_finding(page, setting, tmp_path, monkeypatch):
    study, before = page.CLAIMS[0].page, [claim.judge() for claim in page.CLAIMS]
    runs = read_record(study)
    pd.concat([runs, runs.assign(**setting, accuracy=0, auroc=0)]).to_csv(tmp_path / f"{study}.csv")
    monkeypatch.setenv("HETL_RECORD", str(tmp_path))
    assert [claim.judge() for claim in page.CLAIMS] == before
