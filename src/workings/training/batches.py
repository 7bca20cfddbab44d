"""Which examples an epoch shows, and in what order. It depends only on the seed and the epoch, so a run can resume."""

import numpy as np

# Sorting this many batches at a time by length saves most padding and keeps batches mixed.
_BATCHES_SORTED_TOGETHER = 16


def epoch_batches(lengths: np.ndarray, weights: np.ndarray, batch_size: int, seed: int, epoch: int) -> list[np.ndarray]:
    """An example of weight 2.5 comes twice or three times."""
    random = np.random.default_rng([seed, epoch])
    # One random offset over shuffled running totals gives every epoch the same size, to within one.
    order = random.permutation(len(weights))
    counts = np.diff(np.floor(np.cumsum(weights[order]) + random.random()), prepend=0).astype(np.int64)
    shown = random.permutation(np.repeat(order, counts))
    batches = []
    for start in range(0, len(shown), batch_size * _BATCHES_SORTED_TOGETHER):
        group = shown[start : start + batch_size * _BATCHES_SORTED_TOGETHER]
        group = group[np.argsort(lengths[group], kind="stable")]
        batches += [group[first : first + batch_size] for first in range(0, len(group), batch_size)]
    return [batches[index] for index in random.permutation(len(batches))]
