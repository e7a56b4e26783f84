"""A study's tables and runs, for spreadsheets, LaTeX and IOHprofiler."""
