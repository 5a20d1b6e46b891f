question: Does the effect belong to the two answers, or would any two tokens show it?
vary: {tokens: random}
expect: outranks
