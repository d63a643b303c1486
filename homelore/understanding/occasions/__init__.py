"""The parts of a sentence about a yearly date: its cue, whose date it is, and which day and year."""
