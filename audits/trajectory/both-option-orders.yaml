question: Does the result hold when either answer can be offered first?
vary: {data: {order: both}}
expect: holds
