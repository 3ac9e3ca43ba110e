description: Splits a text into paragraphs, has each counted, and writes a report
command: python3 /agent/run.py
dir: agents/coordinator
