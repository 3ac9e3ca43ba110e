description: Counts the words of a text
agent: littleclip
command: python3 agents/counter/count.py
