"""Evaluating a problem in order to copy it."""
