"""The types and the vocabulary that every other part shares."""
