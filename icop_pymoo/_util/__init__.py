"""Checks of arguments, files, SQLite, TOML, progress bars and optional imports."""
