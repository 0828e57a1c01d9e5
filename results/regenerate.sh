#!/usr/bin/env bash
# Measures this machine, and rewrites the data and the chart in this folder. It takes about ten
# minutes, and needs the machine to itself. README.md quotes from what it writes.
# Any arguments, such as --program, go to the benchmark.
set -euo pipefail
cd "$(dirname "$0")"
cargo build --release --quiet
queens=../target/release/queens

$queens bench 12..21 --method textbook,bitmask,backtrack,queens --threads 1 --warmup 0 --max-time 35s "$@" \
    --export-json bench.json --export-csv bench.csv --export-markdown bench.md --chart bench.svg

# Every core samples, as in a real count. Samples of the largest boards are long, and need more time.
for n in $(seq 25 30); do
    $queens estimate "$n" --seed 1 --budget "$((n < 29 ? 15 : 60))s" --format csv |
        tail -n "$((n == 25 ? 2 : 1))"
done >estimates.csv
