question: Does the result hold when both sides are reduced to the same number of columns?
vary: {components: 8}
expect: holds
