question: Does the coordinate predict more than the last decision layer's own margin?
vary: {predictor: late-margin}
expect: halves
