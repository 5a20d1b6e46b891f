question: Does the effect need a trained scaffold, and not just one of the same norm?
vary: {scaffold: random}
expect: halves
