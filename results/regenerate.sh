#!/usr/bin/env bash
# Measures this machine, and rewrites the data and the chart in this folder. It takes about ten
# minutes, and needs the machine to itself. README.md quotes from what it writes.
set -euo pipefail
cd "$(dirname "$0")"
cargo build --release --quiet
queens=../target/release/queens

$queens bench 12..21 --warmup 0 --max-time 18s \
    --export-json bench.json --export-csv bench.csv --export-markdown bench.md --chart bench.svg

# Every core samples, as in a real count. Samples of the largest boards are long, and need more time.
for n in $(seq 24 30); do
    $queens estimate "$n" --seed 1 --budget "$((n < 26 ? 20 : n < 29 ? 40 : 100))s" --format csv |
        tail -n "$((n == 24 ? 2 : 1))"
done >estimates.csv
