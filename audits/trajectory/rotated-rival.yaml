question: Does the result hold when the rival's rows are rotated, which changes them, and not just renumbered?
vary: {rival: {head: rotated}}
expect: holds
