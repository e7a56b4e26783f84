"""The compact GA and its relatives, and a GA for permutations."""
