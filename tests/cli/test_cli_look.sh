#!/bin/bash
# The camera's look, printed with a recipe and carried to other files.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"

rawdev-look --generate shot.dng
exits 0 rawdev shot.dng -r camera --print-recipe
cp "$out" look.rawdev
[[ $(sed -n 's/^fit = //p' look.rawdev | wc -w) == 38 ]] || fail "the fit is not 38 numbers"

exits 0 rawdev shot.dng -r camera -o fitted.tif
exits 0 rawdev shot.dng -r look.rawdev -o printed.tif
same printed.tif fitted.tif
exits 0 rawdev shot.dng -r fitted.tif -o again.tif
same again.tif fitted.tif

# a.dng has no JPEG of its own.
exits 0 rawdev a.dng -r camera --print-recipe
prints "fit = auto"
says "no readable embedded JPEG"
exits 0 rawdev a.dng --metadata none -o standard.tif
exits 0 rawdev a.dng --metadata none -r fitted.tif -s cameralook.fit=auto -o unfitted.tif
says "no readable embedded JPEG"
same unfitted.tif standard.tif
exits 0 rawdev a.dng --metadata none -r look.rawdev -o carried.tif --json
json '.[0].warnings == []'
different carried.tif standard.tif

exits 1 rawdev missing.dng -r camera --print-recipe
exits 2 rawdev a.dng -s 'cameralook.fit=1 2 3'
says 38
