question: Are the chosen windows better than any others that were scanned?
vary: {window: random}
expect: outranks
