question: Does the coordinate say more than the prompt's length?
vary: {features: length}
expect: halves
