question: Does the operator have to be fitted on stable prompts, or would all classes do?
vary: {push: pooled-operator}
expect: halves
