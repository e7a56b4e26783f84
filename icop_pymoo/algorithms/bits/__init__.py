"""The compact GA and its rivals on bit strings. `cga.py` has Algorithm 1."""
