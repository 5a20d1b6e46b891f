question: Does the result hold when an added vector is as long as the operator's own change?
vary: {length: matched}
expect: holds
