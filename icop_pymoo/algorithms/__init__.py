"""The compact GA and its relatives, a GA for permutations, and pymoo's for several objectives."""
