description: Checks the example's code and docs against its data
kind: checker
agent: command
command: summary=$(python3 tools.py check) && loops-guest done "$summary"
