question: Does the effect need the output rows to be aligned with the states?
vary: {head: rotated}
expect: halves
