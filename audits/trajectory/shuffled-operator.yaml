question: Does the operator have to be fitted on stable prompts, or would random ones do?
vary: {push: shuffled-operator}
expect: halves
