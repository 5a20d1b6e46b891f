"""Models: fetching and loading them safely, their anatomy and tokens, and random weights."""
