question: Does the result hold when every prompt gets the dose that closure prompts get?
vary: {gate: none, dose: usual}
expect: holds
