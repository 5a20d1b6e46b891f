question: Is the effect larger than a steady drift with the same autocorrelation would show?
vary: {regimes: matched-drift}
expect: outranks
