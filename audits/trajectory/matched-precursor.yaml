question: Does the result hold when the precursor direction is added, as long as the operator's own change?
vary: {added: precursor, length: matched}
expect: holds
