question: Does the effect fade when as many random positions are trained on instead?
vary: {positions: random}
expect: halves
