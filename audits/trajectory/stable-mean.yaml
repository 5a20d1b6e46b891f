question: Does the effect need the operator, or would the stable prompts' mean state do?
vary: {push: stable-mean}
expect: halves
