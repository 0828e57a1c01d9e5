//! Each kernel on each vector path: `cargo bench --features internals --bench kernels`.
#![allow(missing_docs)]

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use queens::board::Square;
use queens::internals::{Step, Workload};
use queens::{Options, Simd};

/// The joins on a nearly balanced class and on a lopsided one.
fn colour(criterion: &mut Criterion) {
    for (name, class) in [("n=22 class 6,6", 0), ("n=22 class 7,7", 1)] {
        let (mut group, mut workload) = (criterion.benchmark_group(name), Workload::new(22, class));
        let value = workload.run(Step::Plain, Simd::Auto);
        group.sample_size(10);
        group.bench_function("Plain", |bencher| {
            bencher.iter(|| workload.run(Step::Plain, Simd::Auto))
        });
        for simd in Simd::available() {
            assert_eq!(
                [Step::Dense, Step::Sparse].map(|step| workload.run(step, simd)),
                [value; 2]
            );
            for step in [Step::List, Step::ListAndTranspose, Step::Dense, Step::Sparse] {
                group.bench_function(BenchmarkId::new(format!("{step:?}"), simd), |bencher| {
                    bencher.iter(|| workload.run(step, simd))
                });
            }
        }
    }
}

/// One two-row subtree.
fn backtrack(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("n=17 subtree");
    group.sample_size(10);
    for simd in Simd::available() {
        let options =
            Options::new().threads(1).simd(simd).given([Square::new(0, 4), Square::new(1, 11)]);
        group.bench_function(BenchmarkId::new("Search", simd), |bencher| {
            bencher.iter(|| queens::count(17, &options).unwrap())
        });
    }
}

criterion_group!(benches, colour, backtrack);
criterion_main!(benches);
