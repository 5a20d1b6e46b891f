statement: A claim that cannot run on this model.
data: relation-graphs
measure: {name: path-alignment, layers: 20..25}
require: {ratio: {above: 1.25}}
audits: []
