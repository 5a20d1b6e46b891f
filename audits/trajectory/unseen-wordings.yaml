question: Does the result hold on balanced prompts, in wordings that the probe never saw?
vary: {data: {form: balanced}, hold_out: wording}
expect: holds
