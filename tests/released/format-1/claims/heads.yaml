statement: One head matters.
data: {file: pairs.csv, columns: {prompt: Question}}
measure: {name: ablation, heads: [L2H1], positions: {of: subject}, fill: zero, map: true}
require: {drop: {above: -50}}
