question: Does the operator move closure prompts the right way more than random directions do?
vary: {push: random}
expect: outranks
statistic: signed_specificity
