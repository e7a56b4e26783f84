"""Ranks and significance tests."""
