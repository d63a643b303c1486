"""The start-up code of `homelore.pyz`. It is in no wheel, and uses the standard library only."""
