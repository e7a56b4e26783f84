"""Reading samples from CSV files and spreadsheets."""
