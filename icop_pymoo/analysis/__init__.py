"""From records of runs to tables, tests, a verdict and exports."""
