question: Does the effect fade when as many low-entropy positions are trained on instead?
vary: {positions: low-entropy}
expect: halves
