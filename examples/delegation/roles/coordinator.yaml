description: Has each paragraph of a text counted, and writes a report
command: python3 /agent/run.py
dir: agents/coordinator
