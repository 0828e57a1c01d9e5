//! The library's promises about threads, progress and cancellation.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use queens::{CancelToken, Error, Method, Options, Problem, Simd, count};

#[test]
fn the_count_is_the_same_on_any_number_of_threads() {
    for (method, n, solutions) in
        [(Method::Backtrack, 13, 73_712), (Method::Colour, 16, 14_772_512)]
    {
        for simd in Simd::available() {
            for threads in [1, 2, 7, 64] {
                let options = Options::new().simd(simd).threads(threads);
                let count = count(Problem::new(n).method(method), &options).unwrap();
                assert_eq!(
                    (count.solutions, count.plan.method(), count.simd),
                    (solutions, method, simd)
                );
                // Fewer threads start if there are few chunks, or more than eight for each CPU.
                assert!((threads.min(7)..=threads).contains(&count.threads));
            }
        }
    }
}

#[test]
fn repeated_and_concurrent_calls_are_independent() {
    let cancelled = CancelToken::new();
    cancelled.cancel();
    std::thread::scope(|scope| {
        for (n, solutions) in [(8, 92), (11, 2680), (14, 365_596), (15, 2_279_184)] {
            scope.spawn(move || {
                for _ in 0..3 {
                    assert_eq!(count(n, &Options::new()).unwrap().solutions, solutions);
                }
            });
        }
        assert!(matches!(
            count(9, &Options::new().cancel_token(cancelled)),
            Err(Error::Unfinished(_))
        ));
    });
}

#[test]
fn progress_runs_from_nothing_to_everything() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&reports);
    count(15, &Options::new().on_progress(move |progress| seen.lock().unwrap().push(*progress)))
        .unwrap();
    let reports = reports.lock().unwrap();
    let (first, last) = (reports[0], reports[reports.len() - 1]);
    assert_eq!(
        (first.fraction(), first.remaining, last.fraction(), last.remaining),
        (0.0, None, 1.0, Some(Duration::ZERO))
    );
    assert!(reports.is_sorted_by_key(|progress| (progress.chunks_done, progress.elapsed)));
}

#[test]
fn the_largest_count_starts_and_can_be_stopped() {
    for method in [Method::Backtrack, Method::Colour] {
        let options = Options::new().threads(1).time_limit(Duration::from_millis(300));
        let Err(Error::Unfinished(progress)) = count(Problem::new(32).method(method), &options)
        else {
            panic!("it cannot have finished")
        };
        assert!(progress.chunks_total > 10_000_000 && progress.fraction() < 1e-3);
    }
}

#[test]
fn bad_options_have_typed_errors() {
    assert!(matches!(count(33, &Options::new()), Err(Error::TooLarge { n: 33, max: 32, .. })));
    assert!(matches!(count(8, &Options::new().threads(0)), Err(Error::Threads(0))));
    let too_many = count(8, &Options::new().threads(usize::MAX));
    assert!(matches!(too_many, Err(Error::Threads(usize::MAX))));
    let estimate = queens::estimate(8, Duration::ZERO, 0, &Options::new().checkpoint("unused"));
    assert!(matches!(estimate, Err(Error::Unsupported("this call takes no checkpoint"))));
    assert_eq!(count(8, &Options::new().time_limit(Duration::MAX)).unwrap().solutions, 92);
}

#[test]
fn a_panic_in_a_callback_ends_the_call() {
    // The first report comes before any worker has started, so the panic waits for a later one.
    let options = Options::new().threads(1).on_progress(|progress| {
        assert!(progress.elapsed < Duration::from_millis(50), "the callback's own panic");
    });
    let panic = catch_unwind(AssertUnwindSafe(|| count(26, &options))).unwrap_err();
    assert_eq!(panic.downcast_ref::<&str>(), Some(&"the callback's own panic"));
}

#[test]
fn named_chunks_are_resumed_and_confirmed_as_a_shard_is() {
    let folder = tempfile::tempdir().unwrap();
    let computed = |chunks: &[u64], again: bool| {
        let options =
            Options::new().checkpoint(queens::Checkpoint::new(folder.path()).again(again));
        let part = queens::count_part(8, &queens::Part::Chunks(chunks.to_vec()), &options).unwrap();
        assert!(part.values.contains(&(8, 4)) && part.values.len() == 2);
        part.progress.chunks_done - part.progress.chunks_before
    };
    assert_eq!([computed(&[8, 3, 8], false), computed(&[8, 8, 5], false)], [3, 1]);
    assert_eq!([computed(&[8, 3], true), computed(&[5, 8], true)], [2, 1]);
}
