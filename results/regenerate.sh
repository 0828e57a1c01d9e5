#!/usr/bin/env bash
# Measures this machine, and rewrites the data and the chart in this folder. It takes about ten
# minutes, and needs the machine to itself. README.md quotes from what it writes.
set -euo pipefail
cd "$(dirname "$0")"
cargo build --release --quiet
queens=../target/release/queens

$queens bench 12..21 --warmup 0 --max-time 18s \
    --export-json bench.json --export-csv bench.csv --export-markdown bench.md --chart bench.svg

for n in $(seq 24 30); do
    $queens estimate "$n" --threads 1 --seed 1 --budget "$((n < 26 ? 30 : n < 29 ? 50 : 80))s" --format csv |
        tail -n "$((n == 24 ? 2 : 1))"
done >estimates.csv
