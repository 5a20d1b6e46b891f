question: Does the operator beat random directions of the same length, given to the same prompts?
vary: {push: random}
expect: outranks
