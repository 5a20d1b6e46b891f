question: Does it take trained weights for two halves of the documents to share the tail's directions?
vary: {weights: untrained}
expect: halves
statistic: overlap
