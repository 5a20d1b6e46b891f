"""The measures for any model and any data, and what a measure is."""
