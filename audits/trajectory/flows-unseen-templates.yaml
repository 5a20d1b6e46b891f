question: Does the advantage hold between two flows, on a template that the probes never saw?
vary: {proxy: {summary: flow}, hold_out: template}
expect: holds
