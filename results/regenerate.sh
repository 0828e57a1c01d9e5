#!/usr/bin/env bash
# Measures this machine, and rewrites the data and the chart in this folder. It takes about fifteen
# minutes, and needs the machine to itself. README.md quotes from what it writes.
set -euo pipefail
cd "$(dirname "$0")"
cargo build --release --quiet
queens=../target/release/queens

$queens bench 12..20 --warmup 0 --max-time 18s \
    --export-json bench.json --export-csv bench.csv --export-markdown bench.md --chart bench.svg

for n in $(seq 27 30); do
    $queens estimate "$n" --seed 1 --budget "$((n < 29 ? 60 : 120))s" --format csv | tail -n "$((n == 27 ? 2 : 1))"
done >estimates.csv
