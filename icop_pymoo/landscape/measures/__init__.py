"""The built-in measures. Each module here lists its own as `MEASURES`, and is found by that.

The ICOP paper names FDC, IL and DM without formulas, so the definitions are our reading of it.
"""
