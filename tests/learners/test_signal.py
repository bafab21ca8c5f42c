import pytest
from Orange.data import DiscreteVariable

from orangecontrib.separation.core.errors import InputError
from orangecontrib.separation.learners.cuts.signal import default_signal, signal_index


@pytest.mark.parametrize(
    ("signal", "background"),
    [
        ("g", "h"),
        ("s", "b"),
        ("1", "0"),
        ("1", "-1"),
        ("True", "False"),
        ("Gammas", "Protons"),
        ("gamma_diffuse", "proton"),
        ("pulsar", "non-pulsar"),
        ("electron", "hadron"),
    ],
)
def test_the_signal_is_guessed_in_either_order(signal, background):
    for values in ((signal, background), (background, signal)):
        assert default_signal(DiscreteVariable("class", values)) == signal


def test_an_unknown_signal_names_the_classes():
    with pytest.raises(InputError, match=r"no class 'gamma'.*'g', 'h'"):
        signal_index(DiscreteVariable("class", ("g", "h")), "gamma")
