question: Does the advantage hold when the rival is a mean vector too?
vary: {rival: {summary: mean}}
expect: holds
