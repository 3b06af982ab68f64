#!/usr/bin/env bash
# Runs the tests in build/ on conda-forge's PoCL, or the command that is given. Exit status 77: no micromamba.
# Usage: tools/test-pocl.sh [COMMAND...]
set -euo pipefail
cd "$(dirname "$0")/.."

command -v micromamba >/dev/null || { echo "$0: this needs micromamba on the PATH" >&2 && exit 77; }
prefix=$PWD/build-pocl
[[ -f $prefix/etc/OpenCL/vendors/pocl.icd ]] ||
    micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge 'pocl-cpu=7' >/dev/null
export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors
build/rawdev --list-devices | grep 'Portable Computing Language 7' || { echo "$0: PoCL 7 does not load" >&2 && exit 1; }

[[ $# -gt 0 ]] || set -- ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
"$@"
