question: Does the bridge rank prompts better than their unedited margin alone?
vary: {predictor: constant}
expect: halves
