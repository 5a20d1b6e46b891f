# The conductor report's character model: 25.5M parameters at full scale.
# It is trained on the claim's corpus when first needed, and kept in the store.
architecture:
  model_type: gpt2
  num_hidden_layers: 8
  hidden_size: 512
  num_attention_heads: 8
  vocab_size: 128
  max_position_embeddings: 256
  tie_word_embeddings: false
  bos_token_id: null
  eos_token_id: null
training:
  full: {batch: 64, rate: 0.0005, check_every: 100, checks: 100}
  # A narrow model on a small slice learns and then overfits within minutes on one core.
  quick:
    architecture: {hidden_size: 64, num_attention_heads: 4, max_position_embeddings: 64}
    characters: 80000
    batch: 16
    rate: 0.002
    check_every: 100
    checks: 30
  smoke:
    architecture: {hidden_size: 32, num_attention_heads: 4, max_position_embeddings: 32}
    batch: 4
    rate: 0.003
    check_every: 10
    checks: 2
takes: [conductor]
windows:
  scaffold: 5..7
