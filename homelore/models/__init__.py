"""Embedding models and language models, behind two small interfaces."""
