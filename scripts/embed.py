#!/usr/bin/env python3
"""Print a C table of text files: embed.py SYMBOL FILE..."""

import sys
from pathlib import Path


def entry(path: Path) -> str:
    data = ",".join(f"'\\x{byte:02x}'" for byte in path.read_bytes() + b"\0")
    return f'\t{{"{path.name}", (const char[]){{{data}}}}},'


def main(symbol: str, *paths: str) -> None:
    print('#include "base/embedded.h"')
    print(f"const struct embedded_file {symbol}[] = {{")
    for path in paths:
        print(entry(Path(path)))
    print("\t{0},\n};")


if __name__ == "__main__":
    main(*sys.argv[1:])
