"""A run with several objectives: its archive of points, and its hypervolume."""
