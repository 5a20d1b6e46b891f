question: Is the effect larger than a random walk with the same step angles would give?
vary: {path: matched-walk}
expect: halves
