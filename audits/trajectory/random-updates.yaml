question: Does the operator beat random mixtures of its own updates, at the same length?
vary: {push: random-updates}
expect: outranks
