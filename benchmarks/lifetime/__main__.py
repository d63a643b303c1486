"""Print made-up memories as JSON Lines for `homelore import`.

uv run python -m benchmarks.lifetime 10000 > notes.jsonl
"""

import argparse
import json

from benchmarks.lifetime import Lifetime, size_flag

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("size", type=size_flag, help="how many memories")
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
for note in Lifetime(options.size, options.seed).memories():
    print(json.dumps(note))
