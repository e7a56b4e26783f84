"""The eight features of exploratory landscape analysis (ELA) that Prager et al. (FOGA 2023) use."""
