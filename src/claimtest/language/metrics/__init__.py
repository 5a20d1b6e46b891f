"""The metrics, each registered by its own file. A metric gives one number for each row."""
