#!/bin/bash
# The GNU parallel command in docs/clusters.md, and processes that race for the same outputs.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
needs parallel

mkdir -p archive/2023 archive/2024
for name in 2023/{a,b,c} 2024/{a,b} c d; do cp a.dng "archive/$name.dng"; done
pictures=(2023/{a,b,c}.tif 2024/{a,b}.tif c.tif d.tif)
echo : >hosts
sed -n '/^parallel /,/report.jsonl/p' "$source_folder/docs/clusters.md" >documented.sh
PARALLEL_HOME=$scratch exits 0 bash documented.sh
holds developed "${pictures[@]}"
cp report.jsonl "$out"
json 'length == 7 and all(.status == "ok")'

PARALLEL_HOME=$scratch exits 0 parallel -N0 -j 3 rawdev archive --recursive -o raced/ --skip-existing --json ::: 1 2 3
json 'length == 21 and (map(select(.status == "ok")) | length == 7)'
exits 0 diff -r developed raced

exits 0 rawdev archive --shard 3/3 --json
json 'length == 0'
