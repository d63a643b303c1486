"""What `install`, `uninstall` and `doctor` ask, check and print."""
