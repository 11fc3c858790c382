"""The one test of evidence: is a rule worth more than it risks?

If a rule is true, only noise breaks it, and the slips tell how many training cases that would be.
If it is false, any number up to what chance gives is about as likely as another. The number that
do break it makes one of the two more probable.
"""

import numpy as np

from infixdb.analysis.statistics import log_choose
from infixdb.classifier.cases import Floats, Ints
from infixdb.classifier.slips import SLIPS

# The odds against a rule before any case is seen, by its number of witnesses.
_ODDS_AGAINST = np.array([1, 3, 10, 20, 40, 80, 160])
MOST_WITNESSES = len(_ODDS_AGAINST) - 1
# The odds that a rule only happens to miss the cases that skip its witness, since many are tried.
_ODDS_OF_COINCIDENCE = 10
# The suspected noise weighs as much as this many cases.
_SUSPICION = 4.0
# Real noise is not quite like the slips: the shape of a negative binomial, where more is closer.
_LIKENESS = 30
# What any rule costs, in misjudged cases per training log.
_RULE_COST = 0.05
# How many standard deviations luck may take off a count.
_MARGIN = 3


class Evidence:
    """What the rules adopted so far have shown of the log's noise.

    A `tally` is [rule, kind]: how many real cases break a rule, and how many slips of each kind.
    """

    def __init__(self, copies: Ints) -> None:
        self._copies = copies[1:]
        self._exposed = np.full(len(SLIPS), _SUSPICION)
        self._blamed = self._exposed * [slip.suspected for slip in SLIPS]
        self._ceiling = np.ones(len(SLIPS))

    @property
    def noise(self) -> Floats:
        """The share of training cases that have each kind of slip."""
        noise: Floats = np.minimum(self._blamed / self._exposed, self._ceiling)
        return noise

    def bound(self, tally: Ints) -> None:
        """Noise breaks a rule, true or not. So one that is seldom broken caps the noise."""
        broken = tally[:, :1]
        at_most = broken + _MARGIN * (np.sqrt(broken) + 1)
        shares = at_most * self._copies / np.maximum(tally[:, 1:], 1)
        self._ceiling = np.minimum(self._ceiling, shares.min(axis=0, initial=1))

    def weigh(
        self, tally: Ints, chance: Floats, size: Ints, skipped: Floats
    ) -> tuple[Floats, Floats]:
        """Each rule's worth, and its certainty.

        Worth is the deviant cases that it would catch less the proper cases that it would reject,
        in a log that holds as many of each as the training log has cases. `skipped` is the share of
        cases that lack the rule's witness, if that may be an optional step, and otherwise 0.
        """
        broken, slips = tally[:, 0], tally[:, 1:]
        if_true = _negative_binomial(broken, mean=(slips * (self.noise / self._copies)).sum(axis=1))
        if_false = _ODDS_AGAINST[size] / (chance * np.where(skipped > 0, skipped, 1) + 1)
        if_false += _ODDS_OF_COINCIDENCE * _binomial(broken, chance.astype(int), skipped)
        certainty = if_true / (if_true + if_false)
        caught = slips.sum(axis=1) / self._copies.sum()
        return certainty * caught - (1 - certainty) * (broken + 1) - _RULE_COST, certainty

    def adopt(self, tally: Ints) -> None:
        """Put the real cases that break one rule down to the kinds of noise that would break it."""
        exposed = tally[1:] / self._copies
        expected = self.noise * exposed
        self._blamed += tally[0] * expected / expected.sum()
        self._exposed += exposed


def _binomial(count: Ints, trials: Ints, share: Floats) -> Floats:
    """The probability of a count, or 0 where the share is."""
    trials, inner = np.maximum(trials, count), share.clip(1e-9, 1 - 1e-9)
    log_shares = count * np.log(inner) + (trials - count) * np.log1p(-inner)
    return np.where(share > 0, np.exp(log_choose(trials, count) + log_shares), 0)


def _negative_binomial(count: Ints, mean: Floats) -> Floats:
    """The probability of a count."""
    log_choices = log_choose(count + _LIKENESS - 1, count)
    share = (mean + 1e-3) / (mean + 1e-3 + _LIKENESS)
    probability: Floats = np.exp(log_choices + _LIKENESS * np.log1p(-share) + count * np.log(share))
    return probability
