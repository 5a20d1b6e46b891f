question: Do the learned vectors beat random ones of the same norm?
vary: {scaffold: random}
expect: outranks
draws: 200
