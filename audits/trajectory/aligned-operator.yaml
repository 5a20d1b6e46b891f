question: Does the result hold when each operator is fitted on the step that it replaces?
vary: {transition: aligned}
expect: holds
