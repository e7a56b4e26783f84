"""Jump and the other problems of runtime theory."""
