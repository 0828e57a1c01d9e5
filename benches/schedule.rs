//! How evenly a count's measured chunks would share out over many workers and shards:
//! `cargo bench --features internals --bench schedule -- JOURNAL...`.
//!
//! Name several finished journals of one count to take each chunk's least time.

use std::path::PathBuf;

use queens::internals::Replay;

fn main() -> Result<(), queens::Error> {
    let mut paths: Vec<PathBuf> =
        std::env::args_os().skip(1).filter(|arg| arg != "--bench").map(PathBuf::from).collect();
    if paths.is_empty() {
        paths.push("results/journals/colour-3/n24.journal".into());
    }
    let replay = Replay::new(&paths)?;
    println!("idle tail on 192 workers: {:.2}% (target: under 2%)", 100.0 * replay.idle_share(192));
    println!(
        "slowest of 64 shards over the quickest: {:.1}% (target: under 10%)",
        100.0 * replay.shard_spread(queens::Shard::new(1, 64)?)
    );
    Ok(())
}
