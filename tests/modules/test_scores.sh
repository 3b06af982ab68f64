#!/bin/bash
# Holds the demosaic and the denoiser to the scores of docs/quality.md, less a little for other devices' rounding.
set -euo pipefail

truth=${RAWDEV_SAMPLES:-../shared}/truth
[[ -d $truth/kodak && -d $truth/mcmaster ]] || { echo "skipped: no $truth" && exit 77; }
failed=0

# at_least KODAK MCMASTER OPTION...
at_least() {
    "${RAWDEV_BUILD:-build}/rawdev-score" "${@:3}" "$truth/kodak" "$truth/mcmaster" |
        awk -v floors="$1 $2" -v what="${*:3}" '
            BEGIN { split(floors, floor) }
            { print $1, "for at least", floor[NR], what; good += $1 ~ /^[0-9.]+$/ && $1 + 0 >= floor[NR] }
            END { exit good != 2 }' || failed=1
}

at_least 37.4 36.0
at_least 37.75 36.65 -s demosaic.method=best
at_least 35.4 35.3 -p xtrans
at_least 35.9 35.85 -p xtrans -s demosaic.method=best
at_least 37.4 36.0 -s denoise.luma=1 -s hotpixels.strength=1
at_least 28.1 28.7 --noise 20 -s denoise.luma=1
at_least 30.05 30.6 --noise 3 --shot-noise 20 -s denoise.luma=1
exit $failed
