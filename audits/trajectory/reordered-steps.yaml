question: Does the effect need the real steps in their real order, or would their sum in any order do?
vary: {path: reordered-steps}
expect: halves
