question: Does the result hold when every state is scaled to length 1?
vary: {lengths: unit}
expect: holds
