question: Does the window say anything that its last layer alone does not?
vary: {proxy: {summary: last}}
expect: halves
share: 1
