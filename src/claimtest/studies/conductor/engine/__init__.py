"""The report's training. It is imported only when a result is missing."""
