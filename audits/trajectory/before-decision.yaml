question: Does the result hold on the layers before the decision window alone?
vary: {windows: [before-decision]}
expect: holds
