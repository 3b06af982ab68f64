#!/bin/bash
# Develops a raw with RawTherapee's neutral profile, for rawdev-score --command.
# Usage: rawtherapee.sh IN OUT METHOD [LUMINANCE DETAIL]. With those two sliders it denoises, colour automatically.
set -euo pipefail

profile=$(mktemp --suffix .pp3)
trap 'rm -f "$profile"' EXIT
cat >"$profile" <<END
[Version]
Version=349
[Color Management]
InputProfile=(camera)
OutputProfile=RTv4_sRGB
[RAW Bayer]
Method=$3
[Directional Pyramid Denoising]
Enabled=$([[ -n ${4:-} ]] && echo true || echo false)
Luma=${4:-0}
Ldetail=${5:-0}
C2Method=AUTO
END
rawtherapee-cli -o "$2" -p "$profile" -t -b16 -Y -q -c "$1" >/dev/null
