statement: States predict the dominance score no worse than readbacks do.
data: {set: relation-graphs, groups: 6}
measure: proxy-contest
require: {r2_advantage: {above: 0}}
audits: []
