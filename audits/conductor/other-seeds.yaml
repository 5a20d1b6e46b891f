question: Does it hold in training runs with other seeds?
vary: {first_seed: 100}
expect: holds
