#!/bin/bash
# What a terminal gets: a progress bar in place of a line for each file, and never a picture.
# shellcheck source=tests/cli/common.sh
. "$(dirname "$0")/common.sh"
needs script

on_terminal() {
    TERM=$1 script -qefc "$2" /dev/null </dev/null
}

# The second input is a pipe, which holds the batch until the bar has shown the first file.
mkfifo b.dng
{
    for _ in {1..1200}; do
        grep -q 'left' "$out" && break
        sleep 0.1
    done
    cat a.dng >b.dng
} &
exits 0 on_terminal xterm 'rawdev a.dng b.dng -j 1 -o out/'
wait $!
grep -qE '\[#+-+\] 1/2  [0-9.]+ files/s  [0-9]+:[0-9]{2} left' "$out" || fail "no bar with the rate and the time left"
if grep -qF -- '->' "$out"; then fail "a line for a file beside the bar"; fi
prints "2 developed, 0 skipped, 0 failed"
holds out a.tif b.tif

cp a.dng c.dng
exits 0 on_terminal dumb 'rawdev a.dng c.dng -j 1'
prints "[2/2] c.dng -> c.tif"
if grep -q $'\e' "$out"; then fail "an escape reached a dumb terminal"; fi

exits 2 on_terminal xterm 'rawdev a.dng -o -'
prints "standard output is a terminal"
exits 2 on_terminal xterm 'rawdev - -o piped.tif'
prints "standard input is a terminal"
