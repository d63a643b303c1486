"""Fits the weights in homelore/schema/weights.py. Run it as `python -m benchmarks.fitting`."""
