question: Does the effect need the operator, or would skipping the same blocks do?
vary: {push: skip}
expect: halves
