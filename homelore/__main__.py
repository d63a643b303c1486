"""`python -m homelore` is the `homelore` command."""

import sys

from homelore.cli.main import main

sys.exit(main())
