"""Landscapes that are interpolated from seed solutions. `real.py` has equation (1)."""
