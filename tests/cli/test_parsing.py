"""Options of several values."""

import pytest

from hetl.cli.parsing import named_values
from tests.cli.test_own_data import hetl


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("-2", -2),
        ("1e-1", 0.1),
        ("TRUE", True),
        ("false", False),
        ("None", None),
        ("null", None),
        ("none", "none"),
        ("a=b,c", "a=b,c"),
        ("", ""),
    ],
)
def test_a_value_is_what_it_spells(typed, value):
    [found] = named_values([f"name={typed}"]).values()
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize("command", ["adapt a b --set reg --out o.csv", "reproduce -p reg --out site"])
def test_the_next_option_is_not_taken_for_a_forgotten_value(command, capsys):
    assert hetl(command) == 2
    assert "takes a name and a value" in capsys.readouterr().err


def test_one_file_of_pairs_is_not_reported_as_a_missing_label(capsys):
    assert hetl("transfer a b --pairs p --label y --out o.csv") == 2
    assert "--pairs takes two values" in capsys.readouterr().err
