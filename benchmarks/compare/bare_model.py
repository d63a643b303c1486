"""Texts a second through the built-in model with nothing around it.

Takes a JSON list of texts on standard input, and a number of threads as its argument.
It runs as a process of its own, so that its libraries take no share of anyone's PSS.
"""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from homelore.models.loading import BUILTIN, BUILTIN_TOKENIZER, BUILTIN_WEIGHTS


def texts_a_second(texts: list[str], threads: int) -> float:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, on import.
    import onnxruntime

    folder = Path(os.environ["HOMELORE_MODEL_DIR"], BUILTIN.folder_name)
    tokenizer = Tokenizer.from_file(folder / BUILTIN_TOKENIZER.name).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(folder / BUILTIN_WEIGHTS.name, options)
    started = time.perf_counter()
    for text in texts:
        ids = np.array([tokenizer.encode(text, padding=None, truncation=None).ids], np.int64)
        ones, zeros = np.ones_like(ids), np.zeros_like(ids)
        session.run(None, {"input_ids": ids, "attention_mask": ones, "token_type_ids": zeros})
    return len(texts) / (time.perf_counter() - started)


if __name__ == "__main__":
    print(texts_a_second(json.load(sys.stdin), threads=int(sys.argv[1])))
