"""Estimates with 95% intervals. Every sample holds one number for each animal.

Paired samples list the same animals in the same order. An interval needs two animals or more,
and is NaN otherwise.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # Its parts load when first used, so a run that needs no interval does not wait.
from numpy.typing import ArrayLike, NDArray

from basalganglia.errors import DescriptionError

_TAIL = 0.025


class Estimate(NamedTuple):
    """A value, its 95% confidence interval, and the two-sided p value of no effect."""

    value: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


Pair = tuple[pd.Series, pd.Series]
"""Two samples, indexed by animal. An animal may be in either, or both, and in other pairs too."""


class _Mean(NamedTuple):
    """A sample's mean, the variance of that mean, and its degrees of freedom."""

    value: float
    variance: float
    freedom: float


def mean(values: ArrayLike) -> Estimate:
    """Return the mean with its t interval. For a paired comparison, give the differences.

    Examples
    --------
    >>> [round(each, 2) for each in mean([1, 2, 3])]
    [2.0, -0.48, 4.48, 0.07]
    """
    return _t_estimate(_mean(values))


def difference(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Return the mean of one group minus that of another, with Welch's interval."""
    return contrast([first, second], [1, -1])


def contrast(groups: Sequence[ArrayLike], weights: Sequence[float]) -> Estimate:
    """Return a weighted sum of the means of separate groups, with Welch's interval."""
    return _t_estimate(_combined([_mean(group) for group in groups], weights))


def interaction(first: Pair, second: Pair) -> Estimate:
    """Return the difference within one pair of samples minus that within another.

    It suits between-subject, within-subject and mixed designs, which the indexes tell apart.
    """
    return _t_estimate(_linked([*first, *second], [1, -1, -1, 1]))


def ratio_difference(first: Pair, second: Pair) -> Estimate:
    """Return one pair's ratio of means minus another's, with the delta method's interval.

    Unlike `interaction`, it is zero when two groups that respond at different rates lose the same
    share of their responses.
    """
    (top, bottom), (other_top, other_bottom) = (
        [_mean(sample).value for sample in pair] for pair in (first, second)
    )
    if bottom == 0 or other_bottom == 0:
        return Estimate(math.nan)
    slopes = [1 / bottom, -top / bottom**2, -1 / other_bottom, other_top / other_bottom**2]
    linear = _linked([*first, *second], slopes)
    return _t_estimate(linear._replace(value=top / bottom - other_top / other_bottom))


def ratio(top: ArrayLike, bottom: ArrayLike, *, paired: bool) -> Estimate:
    """Return the ratio of two means, with Fieller's interval. `p` tests a ratio of 1.

    The interval is infinite if the mean of `bottom` cannot be told from zero.
    """
    above, below = _mean(top), _mean(bottom)
    if below.value == 0:
        return Estimate(math.nan)
    value = above.value / below.value
    if paired:
        gap = _mean(_paired_differences(top, bottom))
        covariance, freedom = (above.variance + below.variance - gap.variance) / 2, gap.freedom
    else:
        gap = _combined([above, below], [1, -1])
        covariance, freedom = 0.0, _combined([above, below], [1, -value]).freedom
    # The interval holds each r for which a t test accepts that top - r * bottom is zero.
    t_squared = scipy.special.stdtrit(freedom, _TAIL) ** 2
    a = below.value**2 - t_squared * below.variance
    b = above.value * below.value - t_squared * covariance
    c = above.value**2 - t_squared * above.variance
    p = _t_estimate(gap).p
    if a <= 0:
        return Estimate(value, -math.inf, math.inf, p)
    root = np.sqrt(np.maximum(b * b - a * c, 0))
    return Estimate(value, float((b - root) / a), float((b + root) / a), p)


def cohens_d(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Return two groups' difference in pooled standard deviations, with an exact interval."""
    samples = _sample(first), _sample(second)
    freedom = sum(map(len, samples)) - 2
    if freedom < 1 or not all(map(len, samples)):
        return Estimate(math.nan)
    spread = math.sqrt(sum(len(sample) * sample.var() for sample in samples) / freedom)
    size = 1 / sum(1 / len(sample) for sample in samples)
    return _standardised(samples[0].mean() - samples[1].mean(), spread, size, freedom)


def cohens_dz(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Return the mean paired difference over its standard deviation, with an exact interval."""
    gaps = _paired_differences(first, second)
    if len(gaps) < 2:
        return Estimate(math.nan)
    return _standardised(gaps.mean(), gaps.std(ddof=1), len(gaps), len(gaps) - 1)


def over_animals(rows: pd.DataFrame, keys: list[str], column: str = "value") -> pd.DataFrame:
    """Return the `mean` of `column` for each value of `keys`, which has a row for each animal.

    The table has `keys`, `value`, `low`, `high` and the number of `animals`.
    """
    summary = rows.groupby(keys, sort=False, dropna=False)[column].agg(["mean", "sem", "count"])
    margin = summary["sem"] * scipy.special.stdtrit(summary["count"] - 1, 1 - _TAIL)
    value = summary["mean"]
    columns = {"value": value, "low": value - margin, "high": value + margin}
    return pd.DataFrame(columns | {"animals": summary["count"]}).reset_index()


def _sample(values: ArrayLike) -> NDArray[np.float64]:
    sample = np.asarray(values, dtype=float)
    if sample.ndim != 1:
        raise DescriptionError(
            f"statistics: got values of shape {sample.shape}. Give one number for each animal."
        )
    return sample


def _paired_differences(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    ones, others = _sample(first), _sample(second)
    if len(ones) != len(others):
        raise DescriptionError(
            f"statistics: paired samples have {len(ones)} and {len(others)} values. "
            "Give the same animals in both, in the same order."
        )
    return ones - others


def _mean(values: ArrayLike) -> _Mean:
    sample = _sample(values)
    if len(sample) < 2:
        return _Mean(float(sample[0]) if len(sample) else math.nan, math.nan, math.nan)
    return _Mean(float(sample.mean()), float(sample.var(ddof=1)) / len(sample), len(sample) - 1)


def _combined(means: list[_Mean], weights: Sequence[float]) -> _Mean:
    """Sum independent means, with Satterthwaite's degrees of freedom."""
    parts = [
        _Mean(weight * each.value, weight**2 * each.variance, each.freedom)
        for each, weight in zip(means, weights, strict=True)
    ]
    variance = sum(part.variance for part in parts)
    if variance == 0:
        freedom = sum(part.freedom for part in parts)
    else:
        freedom = 1 / sum((part.variance / variance) ** 2 / part.freedom for part in parts)
    return _Mean(sum(part.value for part in parts), variance, freedom)


def _linked(samples: list[pd.Series], weights: Sequence[float]) -> _Mean:
    """Sum the means of samples that may share animals.

    Each animal's part of the sum is one number, and those in the same samples form one group.
    """
    if not all(len(sample) and np.isfinite(sample).all() for sample in samples):
        return _Mean(math.nan, math.nan, math.nan)
    parts = pd.concat(
        [sample * weight / len(sample) for sample, weight in zip(samples, weights, strict=True)],
        axis="columns",
        ignore_index=True,
    )
    membership = [parts[column].notna() for column in parts]
    groups = [group for _, group in parts.sum(axis="columns").groupby(membership)]
    return _combined([_mean(group) for group in groups], [len(group) for group in groups])


def _t_estimate(mean: _Mean) -> Estimate:
    error = math.sqrt(mean.variance)
    if error == 0:
        return Estimate(mean.value, mean.value, mean.value)
    margin = -float(scipy.special.stdtrit(mean.freedom, _TAIL)) * error
    p = 2 * float(scipy.special.stdtr(mean.freedom, -abs(mean.value) / error))
    return Estimate(mean.value, mean.value - margin, mean.value + margin, p)


def _standardised(gap: float, spread: float, size: float, freedom: int) -> Estimate:
    """Invert the noncentral t distribution, whose parameter is the effect times sqrt(`size`)."""
    # Rounding can leave a trace of spread among animals that are all alike.
    if not spread > 1e-12 * abs(gap):
        return Estimate(math.nan)
    effect = float(gap / spread)
    t = abs(effect) * math.sqrt(size)
    # SciPy gives NaN far into the tails. There, average t = (normal + parameter) / scale by hand.
    nodes, weights = scipy.special.roots_hermitenorm(96)
    scales = np.sqrt(
        scipy.special.chdtri(freedom, scipy.special.ndtr(np.clip(nodes, -8, 8))) / freedom
    )

    def excess(parameter: float, share: float) -> float:
        below = scipy.special.nctdtr(freedom, parameter, t)
        if math.isnan(below):
            below = np.average(scipy.special.ndtr(t * scales - parameter), weights=weights)
        return float(below - share)

    roots = [scipy.optimize.brentq(excess, -5, 4 * t + 5, (p,)) for p in (_TAIL, 1 - _TAIL)]
    bounds = [math.copysign(1, effect) * root / size**0.5 for root in roots]
    return Estimate(effect, min(bounds), max(bounds), 2 * float(scipy.special.stdtr(freedom, -t)))
