"""Plain functions, restarts and other libraries' optimisers, as algorithms that a study runs."""
