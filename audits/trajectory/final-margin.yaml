question: Does the axis say more than the output's own margin?
vary: {score: final-margin}
expect: halves
