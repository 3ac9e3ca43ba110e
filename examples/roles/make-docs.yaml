description: Generates UNITS.md in the example
agent: command
command: summary=$(python3 tools.py docs) && loops-guest done "$summary"
