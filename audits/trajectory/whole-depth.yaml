question: Does the result hold when windows are chosen from the whole depth?
vary: {reach: 1}
expect: holds
