"""Checks of arguments, files, TOML, progress bars and optional imports."""
