"""The report's training. Its torch code is imported only when a result is missing."""
