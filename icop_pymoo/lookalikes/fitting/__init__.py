"""Fitting a copy to samples. `stages.py` has the order of the work."""
