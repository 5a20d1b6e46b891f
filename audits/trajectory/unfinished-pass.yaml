question: Does the result hold when the forests cannot see how the unedited pass ends?
vary: {features: unfinished}
expect: holds
