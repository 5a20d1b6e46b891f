question: Is the effect larger with trained weights than with untrained ones?
vary: {weights: untrained}
expect: halves
share: 1
