"""95% confidence intervals for what a leaf's rows show."""

from math import lgamma, pi
from statistics import NormalDist

import numpy as np

from purecart.arrays import Array

CONFIDENCE = 0.95
Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
NEWTON_STEPS, QUADRATURE_POINTS = 12, 32


def for_share(share: Array, rows: Array) -> tuple[Array, Array]:
    """Wilson's."""
    centre = share * rows + Z * Z / 2
    reach = Z * np.sqrt(rows * share * (1 - share) + Z * Z / 4)
    low, high = (centre - reach) / (rows + Z * Z), (centre + reach) / (rows + Z * Z)
    return low.clip(0, share), high.clip(share, 1)  # rounding must not leave the share outside


def for_rate(events: Array, exposure: Array) -> tuple[Array, Array]:
    """The score interval, which is Wilson's for a Poisson count."""
    centre, reach = events + Z * Z / 2, Z * np.sqrt(events + Z * Z / 4)
    return (centre - reach).clip(0) / exposure, (centre + reach) / exposure


def for_mean(mean: Array, variance: Array, rows: Array) -> tuple[Array, Array]:
    """Student's, from the rows' own variance; NaN with fewer than two."""
    freedom = np.where(rows > 2 - 1e-9, rows - 1, np.nan)
    reach = _student(np.nan_to_num(freedom, nan=1.0)) * np.sqrt(variance / freedom)
    return mean - reach, mean + reach


def _student(freedom: Array) -> Array:
    """With t = √ν tan θ, the density of θ is a power of its cosine, which is easy to integrate."""
    freedom, places = np.unique(freedom, return_inverse=True)
    scale = 2 / pi**0.5 * np.exp([lgamma(each / 2 + 0.5) - lgamma(each / 2) for each in freedom])
    (points, weights), angle = np.polynomial.legendre.leggauss(QUADRATURE_POINTS), 0 * freedom
    for _ in range(NEWTON_STEPS):
        heights = np.cos(angle[:, None] * (points + 1) / 2) ** (freedom[:, None] - 1)
        shortfall = CONFIDENCE / scale - heights @ weights * angle / 2
        angle = angle + shortfall / np.cos(angle) ** (freedom - 1)
    quantiles: Array = (np.sqrt(freedom) * np.tan(angle))[places]
    return quantiles
