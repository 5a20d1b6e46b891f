format: 1
question: Does the effect need each row's own prompt?
vary: {prompts: mismatched}
expect: halves
share: 0.25
statistic: logit_difference at 3
