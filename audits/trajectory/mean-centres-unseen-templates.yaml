question: Does the advantage hold between two mean vectors, on a template that the probes never saw?
vary: {rival: {summary: mean}, hold_out: template}
expect: holds
