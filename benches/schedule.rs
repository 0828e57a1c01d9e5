//! How evenly measured chunks would share out over threads, shards and the runs of a folder:
//! `cargo bench --features internals --bench schedule -- [JOURNAL]`.
//!
//! The journal must be that of a finished count of a whole board. With none, it also simulates 500 runs on n = 30.

use std::error::Error;
use std::time::Duration;

use queens::internals::{Machine, Simulation};
use queens::{Journals, PlanVersion, ReadOptions, Shard};

/// The estimated CPU time of n = 30 in `results/`, divided by its number of chunks.
const MEAN_SECONDS_OF_30: f64 = 8_200.0 * 3600.0 / 841_712.0;
const RUNS: usize = 500;

fn main() -> Result<(), Box<dyn Error>> {
    let named = std::env::args().skip(1).find(|arg| arg != "--bench");
    let path = named.as_deref().unwrap_or("results/journals/colour-3/n24.journal");
    let journals = Journals::read([path], &ReadOptions::new())?;
    let simulation = Simulation::new(journals.puzzle().n(), journals.plan(), &times_in(path)?);
    println!(
        "idle tail on 192 threads: {:.2}% (target: under 2%)",
        100.0 * simulation.idle_share(192)
    );
    let imbalance = simulation.shard_imbalance(Shard::new(1, 64)?);
    println!(
        "slowest of 64 shards over the quickest: {:.1}% (target: under 10%)",
        100.0 * imbalance
    );
    if named.is_none() {
        share_n_30()?;
    }
    Ok(())
}

/// Simulates many runs sharing n = 30. The chunk times are those of n = 26, scaled up.
fn share_n_30() -> Result<(), Box<dyn Error>> {
    let kept = times_in("results/journals/colour-3/n26.journal")?;
    let scale =
        MEAN_SECONDS_OF_30 * kept.len() as f64 / kept.iter().sum::<Duration>().as_secs_f64();
    let times: Vec<Duration> = kept.iter().map(|time| time.mul_f64(scale)).collect();
    let simulation = Simulation::new(30, PlanVersion::Colour3, &times);
    println!(
        "{RUNS} runs on n = 30, of speeds from 1 to 50 in even ratios (target: under 3% wasted)"
    );
    for (name, is_by_threads, minutes_to_join) in [
        ("one chunk at a time, together", false, 0.0),
        ("one chunk at a time, over an hour", false, 60.0),
        ("1 to 50 threads, together", true, 0.0),
        ("1 to 50 threads, over an hour", true, 60.0),
    ] {
        let machine = |number: usize| {
            let speed = 50f64.powf(number as f64 / (RUNS - 1) as f64);
            let start = Duration::from_secs_f64(
                60.0 * minutes_to_join * (number * 193 % RUNS) as f64 / RUNS as f64,
            );
            let threads = if is_by_threads { speed.round() as usize } else { 1 };
            Machine { threads, speed: if is_by_threads { 1.0 } else { speed }, start }
        };
        let sharing = simulation.share(&(0..RUNS).map(machine).collect::<Vec<_>>(), 1);
        println!(
            "  {name}: {:.2}% wasted, {:.2}% of chunks finished twice, {:.0} minutes, {} polls by each run",
            100.0 * sharing.waste,
            100.0 * sharing.repeated,
            sharing.end.as_secs_f64() / 60.0,
            sharing.polls / RUNS as u64,
        );
    }
    Ok(())
}

/// Reads the CPU time of each chunk in the journal at `path`, by number.
fn times_in(path: &str) -> Result<Vec<Duration>, Box<dyn Error>> {
    let mut times = std::collections::BTreeMap::new();
    for line in std::fs::read_to_string(path)?.lines() {
        if let [chunk, _, micros, ..] = line.split(' ').collect::<Vec<_>>()[..]
            && let Ok(chunk) = chunk.parse::<u64>()
        {
            times.insert(chunk, Duration::from_micros(micros.parse()?));
        }
    }
    Ok(times.into_values().collect())
}
