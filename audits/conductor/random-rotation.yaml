question: Do two halves of the documents share more of the tail than a random rotation gives?
vary: {rotated: true}
expect: outranks
statistic: overlap
