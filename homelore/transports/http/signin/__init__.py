"""Signing in: the pages that people see, and the OAuth endpoints that programs call."""
