question: Does the advantage hold when the proxy is a flow too?
vary: {proxy: {summary: flow}}
expect: holds
