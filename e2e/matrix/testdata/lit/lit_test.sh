#!/bin/sh
PATH=/usr/lib/llvm-19/bin:$PATH exec python3 /usr/lib/llvm-19/build/utils/lit/lit.py --succinct --no-progress-bar "$@"
