"""One run of any pymoo algorithm: reproducible, and on an exact budget."""
