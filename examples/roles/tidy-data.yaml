description: Tidies data/units.csv in the example
agent: command
command: summary=$(python3 tools.py tidy) && loops-guest done "$summary"
