"""Cheap copies of problems, fitted to their samples.

A constant that names no source is a setting, not derived from theory. The fit was developed on
BBOB's instances 1 to 4, and the checks of the samples on instance 1. Measure any change with
`examples/lookalike_*.py`, which use other instances.
"""
