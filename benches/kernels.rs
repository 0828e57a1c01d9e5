//! Each kernel on each instruction set: `cargo bench --features internals --bench kernels`.
#![allow(missing_docs)]

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use queens::board::{Puzzle, Square};
use queens::{Options, Simd};

/// Times the core join on parts of real chunks, and checks their values.
fn colour(criterion: &mut Criterion) {
    for n in [25, 28] {
        let mut group = criterion.benchmark_group(format!("parts of n={n}"));
        group.sample_size(10);
        for simd in Simd::available() {
            let options = Options::new().threads(1).simd(simd);
            group.bench_function(BenchmarkId::new("core join", simd), |bencher| {
                bencher.iter(|| {
                    assert_eq!(queens::machine::check_known_answers(n, &options).unwrap(), [])
                })
            });
        }
    }
}

/// Times the backtracker on one subtree, below two given queens.
fn backtrack(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("n=17 subtree");
    group.sample_size(10);
    for simd in Simd::available() {
        let options = Options::new().threads(1).simd(simd);
        let puzzle = Puzzle::new(17, &[Square::new(0, 4), Square::new(1, 11)], &[]).unwrap();
        group.bench_function(BenchmarkId::new("Search", simd), |bencher| {
            bencher.iter(|| queens::count(puzzle.clone(), &options).unwrap())
        });
    }
}

criterion_group!(benches, colour, backtrack);
criterion_main!(benches);
