question: Is the effect larger than a random walk with the same step angles and ends would give?
vary: {path: pinned-walk}
expect: halves
