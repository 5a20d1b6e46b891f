question: Can the same method turn a wrong answer into the right one?
vary: {goal: competitor}
expect: holds
