question: Does the result hold once a linear trend in depth is taken out?
vary: {detrend: 1}
expect: holds
