#!/usr/bin/env bash
# Draws the times that the benchmark printed beside the peers'.
# Usage: build/rawdev-bench commands batch | tools/bench/chart.sh >docs/images/speed.svg
set -euo pipefail

awk '
/^[^ =]/ { title = $0; gsub(/[<>&]/, "", title); starts = 1 }
/^  [a-z_-]+ +[0-9.]+ s / {
    if (starts) { titles[++groups] = title; starts = 0 }
    group[++bars] = groups; name[bars] = $1; seconds[bars] = $2; ratio[bars] = $6
    if ($2 > longest[groups]) longest[groups] = $2
}
END {
    if (!bars) { print "chart.sh: no times on standard input" >"/dev/stderr"; exit 1 }
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"%d\"", 20 * bars + 32 * groups + 12
    print " font-family=\"sans-serif\" font-size=\"13\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
    for (i = 1; i <= bars; i++) {
        if (group[i] != group[i - 1])
            printf "<text x=\"10\" y=\"%d\" font-weight=\"bold\">%s</text>\n", (y += 32) - 6, titles[group[i]]
        ours = name[i] == "rawdev"
        width = 460 * seconds[i] / longest[group[i]]
        printf "<text x=\"10\" y=\"%d\">%s</text>\n", y + 13, name[i]
        printf "<rect x=\"130\" y=\"%d\" width=\"%d\" height=\"16\" fill=\"%s\"/>\n", y, width, ours ? "#d9480f" : "#adb5bd"
        printf "<text x=\"%d\" y=\"%d\">%.2f s%s</text>\n", 136 + width, y + 13, seconds[i], ours ? "" : ", " ratio[i]
        y += 20
    }
    print "</svg>"
}'
