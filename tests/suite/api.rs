//! The library, used as the docs show it.

use std::time::Duration;

use queens::board::{self, Board, Notation, Puzzle, Square};
use queens::{
    CancelToken, Check, Error, Journals, Method, Options, Part, Problem, ReadOptions, Selection,
    Shard, Simd, published,
};

#[test]
fn a_count_can_be_sharded_merged_and_audited() -> Result<(), Error> {
    let folder = tempfile::tempdir().unwrap();
    let [part, all] = ["part", "all"].map(|name| folder.path().join(name));
    let options = Options::new()
        .simd(Simd::Portable)
        .threads(1)
        .time_limit(Duration::MAX)
        .cancel_token(CancelToken::new())
        .on_warning(|warning| panic!("{warning}"));
    let corner =
        Problem::from(Puzzle::new(8, &[Square::new(0, 0)], &[])?).method(Method::Backtrack);

    let first_half = Part::Shard(Shard::new(1, 2)?);
    let done = queens::count_part(corner.clone(), &first_half, &options.clone().checkpoint(&part))?;
    assert!(done.progress.is_complete());
    let journals = Journals::read([&part], &ReadOptions::new())?;
    assert_eq!(
        (journals.puzzle().n(), journals.puzzle().given().len(), journals.gaps()[0].shard),
        (8, 1, Shard::new(2, 2)?)
    );
    assert!(
        matches!(journals.count(&options), Err(Error::Unfinished(left)) if left == journals.progress())
    );

    journals.append_to(&all)?;
    let count = queens::count(corner, &options.clone().checkpoint(&all))?;
    assert_eq!((count.solutions, count.check), (4, Check::Unpublished));
    let journals = Journals::read([&all], &ReadOptions::new())?;
    let audit = |selection| journals.audit_shard(&selection, Shard::WHOLE, &options);
    assert_eq!(audit(Selection::Sample { size: 3, seed: 1 })?.checked, 3);
    assert_eq!(audit(Selection::Chunks(vec![2, 0, 2]))?.checked, 2);
    assert!(matches!(audit(Selection::Chunks(vec![99])), Err(Error::NotRecorded(99))));
    Ok(())
}

/// This compiles only if the types that a program holds can be sent to other threads.
const _: fn(Options, Journals, Error, CancelToken) =
    |a, b, c, d| drop(std::thread::spawn(move || drop((a, b, c, d))));

#[test]
fn a_board_can_be_built_looked_at_and_written() {
    let board = Board::new(board::construct(4).unwrap().collect()).unwrap();
    assert_eq!((board.n(), board.columns(), board.conflict()), (4, &[1, 3, 0, 2][..], None));
    assert_eq!(board.queens().next(), Square::parse("b4", 4));
    let mut text = Vec::new();
    Notation::Fen.write(&mut text, board.columns().iter().copied()).unwrap();
    assert_eq!(text, b"1Q2/3Q/Q3/2Q1");
    assert_eq!(published::get(4).map(|row| row.solutions), Some(2));
}
