"""Benchmark problems: ICOPs, Jump with its relatives, and those of ioh and pymoo."""
