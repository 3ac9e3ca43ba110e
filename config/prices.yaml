# Dollars per million tokens, as of December 2026. Check them against your provider's price list.
# A home's own config/prices.yaml is laid over these, key by key. See docs/costs.md.
anthropic/claude-opus-5-6:
  {input: 4, output: 20, cache_write: 5, cache_write_1h: 8, cache_read: 0.20}
anthropic/claude-sonnet-5-6:
  {input: 2, output: 10, cache_write: 2.50, cache_write_1h: 4, cache_read: 0.10}
anthropic/claude-fable-5-2:
  {input: 8, output: 40, cache_write: 10, cache_write_1h: 16, cache_read: 0.20}
anthropic/claude-fable-5-1:
  {input: 10, output: 50, cache_write: 12.50, cache_write_1h: 20, cache_read: 0.25}
anthropic/claude-opus-5-5:
  {input: 4, output: 20, cache_write: 5, cache_write_1h: 8, cache_read: 0.20}
anthropic/claude-sonnet-5-5:
  {input: 2, output: 10, cache_write: 2.50, cache_write_1h: 4, cache_read: 0.10}
anthropic/claude-sonnet-5:
  {input: 2, output: 10, cache_write: 2.50, cache_write_1h: 4, cache_read: 0.20}
anthropic/claude-haiku-5-5:
  {input: 0.10, output: 0.50, cache_write: 0.125, cache_write_1h: 0.20, cache_read: 0.01,
   long_above: 100000, long_factor: 5}
anthropic/claude-haiku-4-5:
  {input: 1, output: 5, cache_write: 1.25, cache_write_1h: 2, cache_read: 0.10}

# Above 272,000 tokens OpenAI doubles input and adds half to output. One factor of 2 errs high.
openai/gpt-6.3-astra:
  {input: 8, output: 40, cache_write: 10, cache_write_1h: 20, cache_read: 0.40,
   long_above: 272000, long_factor: 2}
openai/gpt-6.2-astra:
  {input: 8, output: 40, cache_write: 10, cache_write_1h: 20, cache_read: 0.40,
   long_above: 272000, long_factor: 2}
openai/gpt-6-astra:
  {input: 10, output: 50, cache_write: 12.50, cache_write_1h: 25, cache_read: 1,
   long_above: 272000, long_factor: 2}
openai/gpt-6.2-sol:
  {input: 2, output: 10, cache_write: 2.50, cache_write_1h: 5, cache_read: 0.10,
   long_above: 272000, long_factor: 2}
openai/gpt-6.1-sol:
  {input: 2, output: 10, cache_write: 2.50, cache_write_1h: 5, cache_read: 0.10,
   long_above: 272000, long_factor: 2}
openai/gpt-6-sol:
  {input: 2, output: 10, cache_write: 2.50, cache_write_1h: 5, cache_read: 0.20,
   long_above: 272000, long_factor: 2}
openai/gpt-6.1-terra:
  {input: 1, output: 5, cache_write: 1.25, cache_write_1h: 2.50, cache_read: 0.05,
   long_above: 272000, long_factor: 2}
openai/gpt-6-luna:
  {input: 0.10, output: 0.50, cache_write: 0.125, cache_write_1h: 0.25, cache_read: 0.01,
   long_above: 272000, long_factor: 2}

gemini/gemini-4-carbon:
  {input: 4, output: 20, cache_read: 0.20}
gemini/gemini-4-neon:
  {input: 3, output: 15, cache_read: 0.15}
gemini/gemini-4-hydrogen:
  {input: 1.50, output: 7.50, cache_read: 0.075}
gemini/gemini-3.8-flash:
  {input: 0.75, output: 3.75, cache_read: 0.075}
gemini/gemini-3.5-flash-lite:
  {input: 0.30, output: 2.50, cache_read: 0.03}
gemini/gemini-3.1-pro-preview:
  {input: 2, output: 12, cache_read: 0.20, long_above: 200000, long_factor: 2}

# These are DeepSeek's prices at its peak hours.
deepseek/deepseek-flash:
  {input: 0.30, output: 1.20, cache_read: 0.006}
deepseek/deepseek-v4-pro:
  {input: 1.32, output: 3.96, cache_read: 0.044}
