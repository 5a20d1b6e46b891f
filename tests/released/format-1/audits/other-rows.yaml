question: Does each row's own prompt beat the others?
vary: {prompts: mismatched}
expect: outranks
draws: 19
