question: Do different seeds learn the same directions, more than random vectors would?
vary: {scaffold: random}
expect: halves
statistic: repeatability
