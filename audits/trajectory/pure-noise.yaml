question: Would the equation close as well if each step were pure noise?
vary: {dynamics: noise}
expect: halves
