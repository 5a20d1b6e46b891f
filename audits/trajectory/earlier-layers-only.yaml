question: Does the result hold when features use no layer of what they predict?
vary: {earlier_only: true}
expect: holds
