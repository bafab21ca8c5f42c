"""Which class is the signal. It is always chosen by name."""

import re

from Orange.data import DiscreteVariable

from ...core.errors import InputError, quoted

# Both lists start with the most telling names.
_SIGNAL = "signal sig gamma photon pulsar higgs g s positive pos true yes 1 1.0".split()  # noqa: SIM905
_BACKGROUND = "background bkg bg hadron proton noise h b negative neg false no 0 0.0 -1".split()  # noqa: SIM905
_NEGATIONS = {"no", "non", "not"}


def _words(value: str) -> set[str]:
    """The lower-case words of a class name and their singulars; none if it is negated."""
    words = set(re.split(r"[\s_]+|(?<=\w)-", value.strip().lower()))
    if len(words) > 1 and words & _NEGATIONS:
        return {"background"}
    return words | {word.removesuffix("s") for word in words if len(word) > 3}


def default_signal(class_var: DiscreteVariable) -> str:
    """The class that sounds like the signal, or else the last that isn't named as background."""
    words = {value: _words(value) for value in class_var.values}
    if not words:
        raise InputError(f"The target '{class_var.name}' has no classes.")
    for name in _SIGNAL:
        for value, its_words in words.items():
            if name in its_words:
                return value
    others = [value for value, its_words in words.items() if its_words.isdisjoint(_BACKGROUND)]
    return (others or list(words))[-1]


def signal_index(class_var: DiscreteVariable, name: str) -> int:
    """The position of the class called ``name``."""
    if name not in class_var.values:
        raise InputError(
            f"The target '{class_var.name}' has no class {name!r}. "
            f"Name one of {quoted(class_var.values)} as the signal."
        )
    return class_var.values.index(name)
