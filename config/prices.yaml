# Dollars per million tokens, as of December 2026. Check them against your provider's price list.
# A home's own config/prices.yaml is laid over these, key by key. See docs/costs.md.
anthropic/claude-opus-5-6:
  {input: 4, output: 20, cache_write: 5, cache_write_1h: 8, cache_read: 0.20}
anthropic/claude-sonnet-5-6:
  {input: 2, output: 10, cache_write: 2.50, cache_write_1h: 4, cache_read: 0.10}
anthropic/claude-sonnet-5-5:
  {input: 2, output: 10, cache_write: 2.50, cache_write_1h: 4, cache_read: 0.10}
anthropic/claude-haiku-5-5:
  input: 0.10
  output: 0.50
  cache_write: 0.125
  cache_write_1h: 0.20
  cache_read: 0.01
  long_above: 100000
  long_factor: 5

# Above 272,000 tokens OpenAI doubles input and adds half to output. One factor of 2 errs high.
openai/gpt-6-astra:
  input: 10
  output: 50
  cache_write: 12.50
  cache_read: 1
  long_above: 272000
  long_factor: 2
openai/gpt-6.1-sol:
  input: 2
  output: 10
  cache_write: 2.50
  cache_read: 0.10
  long_above: 272000
  long_factor: 2
openai/gpt-6-luna:
  input: 0.10
  output: 0.50
  cache_write: 0.125
  cache_read: 0.01
  long_above: 272000
  long_factor: 2
