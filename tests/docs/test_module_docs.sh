#!/bin/bash
# docs/modules.md is what the parameter tables give today, and its pictures exist.
set -euo pipefail
docs=$RAWDEV_SOURCE/docs
fresh=$(mktemp)
trap 'rm -f "$fresh"' EXIT

stale() {
    echo "$1; run: cmake --build $RAWDEV_BUILD --target update-module-docs" >&2
    exit 1
}

cd "$RAWDEV_SOURCE/tools/reference"
"$RAWDEV_BUILD/rawdev-reference" page "$fresh"
diff -u "$docs/modules.md" "$fresh" || stale "docs/modules.md is stale"

pictures=$(grep -o 'images/[a-z0-9_]*\.jpg' "$fresh")
for picture in $pictures; do
    [[ -s $docs/$picture ]] || stale "docs/$picture is missing"
done
