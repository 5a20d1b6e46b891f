question: Does the result hold on balanced prompts, for pairs of answers that no fit saw?
vary: {data: {form: balanced}, hold_out: pair}
expect: holds
