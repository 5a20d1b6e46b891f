question: What does the last block's own output give, before the final norm?
vary: {final_norm: false}
expect: reports
