question: Does the effect need a learned dose, or would the largest do under the same gate?
vary: {dose: largest}
expect: halves
