"""The file that holds a study."""
