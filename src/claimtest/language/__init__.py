"""The claim language: places, edits, bases, metrics and splits as data, and how they are run."""
