question: Is the effect more than any running sum would show?
vary: {increments: permuted}
expect: halves
