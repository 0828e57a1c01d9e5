//! Whole counts on one thread, against the reference implementation:
//! `cargo bench --features internals --bench counts`.
#![allow(missing_docs)]

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use queens::{Check, Method, Options, Problem, Simd, reference};

fn counts(criterion: &mut Criterion) {
    for (n, methods) in [(14, &[Method::Backtrack, Method::Colour][..]), (17, &[Method::Colour])] {
        let mut group = criterion.benchmark_group(format!("n={n}"));
        group.sample_size(10);
        if methods.contains(&Method::Backtrack) {
            group.bench_function("reference", |bencher| {
                bencher.iter(|| reference::count(n).unwrap())
            });
        }
        for &method in methods {
            for simd in Simd::available() {
                let options = Options::new().simd(simd).threads(1);
                group.bench_function(BenchmarkId::new(method.to_string(), simd), |bencher| {
                    bencher.iter(|| {
                        assert_eq!(
                            queens::count(Problem::new(n).method(method), &options).unwrap().check,
                            Check::Match
                        )
                    });
                });
            }
        }
    }
}

criterion_group!(benches, counts);
criterion_main!(benches);
