"""An exact confidence interval for a share of a finite population."""

from bisect import bisect_left

TAIL = 0.025


def exact_interval(n_right: int, n_checked: int, population: int) -> tuple[float, float]:
    """Return the 95% interval for the share of a population that is right, from a random sample.

    The sample is drawn without replacement. The interval holds every share under which the sample lies in
    neither 2.5% tail of the hypergeometric distribution. It closes to a point once everything is checked.
    """
    from scipy.stats import hypergeom

    if not n_checked:
        return 0.0, 1.0
    possible = range(population + 1)
    low = bisect_left(
        possible, True, key=lambda n: hypergeom.sf(n_right - 1, population, n, n_checked) > TAIL
    )
    high = bisect_left(possible, True, key=lambda n: hypergeom.cdf(n_right, population, n, n_checked) <= TAIL)
    return low / population, (high - 1) / population
