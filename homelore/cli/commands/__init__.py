"""One module for each command. Its docstring goes into the command's help."""
