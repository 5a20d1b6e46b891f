question: What does adding the difference of the two answers' output rows do?
vary: {added: answers}
expect: reports
statistic: shortfall
