"""Benchmark problems made to order, and fair comparisons of optimisers, for pymoo."""

import lazy_loader

__version__ = "0.3.0.dev0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # from __init__.pyi
