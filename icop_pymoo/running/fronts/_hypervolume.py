"""The hypervolume of two objectives after every point, in O(n log n) for all of them."""

import numpy as np

from ..._numba.compiling import kernel


@kernel
def areas(x: np.ndarray, y: np.ndarray, arrivals: np.ndarray, reference: float) -> np.ndarray:
    """The area that is dominated once each point has come.

    The points lie below the reference, and are sorted by x and then y. `arrivals` lists their rows
    in the order of time. The front so far is a linked list. A Fenwick tree finds a new point's left
    neighbour in it: the lowest of all to its left.
    """
    n = len(x)
    lowest = np.full(n + 1, -1)
    following = np.full(n + 1, -1)  # Its last entry, at -1, is the head.
    out, total, lost = np.empty(n), 0.0, 0.0
    for turn in range(n):
        new = arrivals[turn]
        left, node = -1, new
        while node > 0:
            other = lowest[node]
            if other >= 0 and (left < 0 or y[other] <= y[left]):
                left = other
            node -= node & -node
        ceiling = reference if left < 0 else y[left]
        if ceiling <= y[new]:
            out[turn] = total
            continue
        gain, start, right = lost, x[new], following[left]
        while right >= 0 and y[right] >= y[new]:  # It is dominated now.
            gain += (x[right] - start) * (ceiling - y[new])
            start, ceiling, right = x[right], y[right], following[right]
        gain += ((reference if right < 0 else x[right]) - start) * (ceiling - y[new])
        out[turn] = total + gain
        total, lost = out[turn], gain - (out[turn] - total)  # Kahan's summation
        following[left], following[new] = new, right
        node = new + 1
        while node <= n:
            other = lowest[node]
            if other < 0 or y[new] < y[other] or (y[new] == y[other] and new < other):
                lowest[node] = new
            node += node & -node
    return out
