question: Does the fitted map do more than carry the present state over with one slope?
vary: {predictor: carry-over}
expect: halves
