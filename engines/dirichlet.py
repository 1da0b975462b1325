"""What the Gibbs samplers share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def log_evidence(counts: NDArray[Any], prior: float | NDArray[Any]) -> float:
    """The log probability of rows of counts, each drawn from its own Dirichlet-distributed multinomial."""
    from scipy.special import gammaln

    priors = np.broadcast_to(prior, counts.shape)
    seen, mass = counts > 0, priors[0].sum()
    cells = gammaln(counts[seen] + priors[seen]) - gammaln(priors[seen])
    return float(cells.sum() + (gammaln(mass) - gammaln(counts.sum(axis=1) + mass)).sum())
