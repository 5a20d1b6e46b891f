format: 1
architecture: {model_type: gpt2, n_layer: 6, n_embd: 32, n_head: 4, vocab_size: 1024, bos_token_id: 1, eos_token_id: 0}
seed: 2
bos: true
marks: [toy]
windows: {middle: 2..3}
scale: smoke
