#!/usr/bin/env bash
# Sets up, builds, and runs the tests. Arguments go to cmake.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh test
cmake -S . -B build "$@"
cmake --build build --parallel "$(nproc)"
# One development first, so that parallel tests do not each compile the same kernels.
build/rawdev-scene build/warm-up.dng 64x64
build/rawdev build/warm-up.dng --force
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
