question: Does the second model tell more than the tokens that the prompts share?
vary: {partner: token-overlap}
expect: halves
