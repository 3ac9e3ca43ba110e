description: Generates lengths/table.py in the example
agent: command
command: summary=$(python3 tools.py table) && loops-guest done "$summary"
