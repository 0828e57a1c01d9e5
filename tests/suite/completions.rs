//! `solve`, `count` and `list` on puzzles, against a brute force and as a user sees them.

#[cfg(feature = "cli")]
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use queens::board::{Board, Puzzle, Square};
use queens::{Journals, Options, ReadOptions};

/// Appends every solution to `found`, in order, by trying each column in each row.
fn brute_force(puzzle: &Puzzle, queens: &mut Vec<Square>, found: &mut Vec<Board>) {
    let row = queens.len() as u32;
    if row == puzzle.n() {
        return found.push(Board::new(queens.iter().map(|queen| queen.column).collect()).unwrap());
    }
    for square in (0..puzzle.n()).map(|column| Square::new(row, column)) {
        if !puzzle.given().iter().chain(&*queens).any(|queen| queen.attacks(square))
            && !puzzle.blocked().contains(&square)
        {
            queens.push(square);
            brute_force(puzzle, queens, found);
            queens.pop();
        }
    }
}

/// Asserts that listing, solving, counting and auditing `puzzle` all agree with the brute force.
fn assert_all_agree(puzzle: &Puzzle, seed: u64) {
    let mut expected = Vec::new();
    brute_force(puzzle, &mut Vec::new(), &mut expected);
    assert_eq!(puzzle.solutions().unwrap().collect::<Vec<_>>(), expected);
    let solved = queens::solve(puzzle, seed, &Options::new()).unwrap();
    assert!(
        solved.as_ref().map_or(expected.is_empty(), |board| expected.contains(board)),
        "{solved:?}"
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    let options = Options::new().threads(1);
    assert_eq!(
        queens::count(puzzle.clone(), &options.checkpoint(&path)).unwrap().solutions,
        expected.len() as u128
    );
    let journal = Journals::read([path], &ReadOptions::new()).unwrap();
    assert!(
        journal.puzzle() == puzzle
            && journal
                .audit_shard(
                    &queens::Selection::Sample { size: u64::MAX, seed: 0 },
                    queens::Shard::WHOLE,
                    &Options::new().threads(1)
                )
                .unwrap()
                .wrong
                .is_empty()
    );
}

fn squares(n: u32, pairs: &[(u32, u32)]) -> Vec<Square> {
    pairs.iter().map(|&(row, column)| Square::new(row % n, column % n)).collect()
}

/// Returns the queens of some solution of size `n`, except those in the free rows.
fn all_but(n: u32, seed: u64, is_free: impl Fn(u32) -> bool) -> Vec<Square> {
    let whole =
        queens::solve(&Puzzle::new(n, &[], &[]).unwrap(), seed, &Options::new()).unwrap().unwrap();
    whole.queens().filter(|queen| !is_free(queen.row)).collect()
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(92), failure_persistence: None, ..Config::default() })]

    #[test]
    fn small_puzzles_agree_with_a_brute_force(n in 1..=9u32, given in prop::collection::vec(any::<(u32, u32)>(), 0..3), blocked in prop::collection::vec(any::<(u32, u32)>(), 0..60), seed: u64) {
        assert_all_agree(&Puzzle::new(n, &squares(n, &given), &squares(n, &blocked[..blocked.len() * n as usize / 9])).unwrap(), seed);
    }

    #[test]
    fn large_puzzles_with_few_free_rows_agree_with_a_brute_force(n in 20..80u32, free in prop::collection::vec(any::<u32>(), 0..16), blocked in prop::collection::vec(any::<(u32, u32)>(), 0..30), seed: u64) {
        let given = all_but(n, seed, |row| free.iter().any(|free| free % n == row));
        assert_all_agree(&Puzzle::new(n, &given, &squares(n, &blocked)).unwrap(), seed);
    }
}

#[test]
fn a_puzzle_whose_rows_lack_columns_is_proved_impossible() {
    let blocked: Vec<Square> =
        (0..40).flat_map(|row| (39..100).map(move |column| Square::new(row, column))).collect();
    assert_eq!(
        queens::solve(&Puzzle::new(100, &[], &blocked).unwrap(), 0, &Options::new()).unwrap(),
        None
    );
}

#[test]
fn large_puzzles_are_solved_and_a_seed_always_gives_the_same_board() {
    for (n, free) in [(300, 7), (300, 20), (1000, 60), (10_000, 99)] {
        let puzzle = Puzzle::new(n, &all_but(n, 1, |row| row * 37 % 100 < free), &[]).unwrap();
        let board = queens::solve(&puzzle, 2, &Options::new()).unwrap().unwrap();
        assert_eq!(board.conflict(), None);
        for queen in puzzle.given() {
            assert_eq!(board.columns()[queen.row as usize], queen.column);
        }
    }
    let solved = |seed| {
        queens::solve(&Puzzle::new(12, &[], &[]).unwrap(), seed, &Options::new())
            .unwrap()
            .unwrap()
            .to_string()
    };
    assert_eq!(
        [solved(0), solved(1)],
        ["6 4 12 8 3 7 10 2 5 1 11 9", "9 5 3 11 7 12 4 1 8 6 2 10"]
    );
}

#[cfg(all(feature = "cli", unix))]
mod command {
    use super::all_but;
    use crate::common::{Folder, Run, feed, offered, run, signal};

    #[test]
    fn solve_answers_with_a_board_or_none_or_unfinished() {
        let board = run("solve 50 --given 2:3 --blocked 1:1,c3").ok();
        assert_eq!(board.split(' ').nth(1), Some("3"));
        assert_eq!(feed("check", &board).ok(), "valid: n = 50\n");
        assert_eq!(run("solve 0").ok(), "\n");
        assert_eq!(run("solve 4 --blocked 1:2 --format json").ok(), "[3,1,4,2]\n");
        run("solve 6 --given a1").fails(1, "no solution exists for n = 6 with the given queens");
        run("solve 8 --given a1 --blocked a1").fails(1, "on a blocked square");
        run("solve 100 --time-limit 0s").fails(3, "before finding a solution or proving");
        run("solve 10001").fails(2, "0 to 10000");
        run("solve").fails(2, "<N>");
    }

    #[test]
    fn a_file_gives_the_size_the_queens_and_the_blocked_squares() {
        let folder = Folder::new();
        folder.write("p.lp", "board(5).\r\nblock(1,1).\r\nblock(3,2).\r\n");
        assert_eq!(folder.run("count --given-file p.lp").ok(), "7\n");
        assert_eq!(
            folder.run("list 5 --given-file p.lp --given 1:2 --blocked 2:4").ok(),
            "2 5 3 1 4\n"
        );
        assert_eq!(
            feed("count --given-file -", "letting n = 7\nletting init = [[1, 2], [4, 1]]").ok(),
            "1\n"
        );
        feed("solve 7 --given-file -", "(1, 2) (4, 1)").fails(2, "--notation pairs-from-0");
        assert_eq!(
            feed("count 7 --given-file - --notation pairs-from-0", "(1, 2) (4, 1)").ok(),
            "1\n"
        );
        folder
            .run("count 6 --given-file p.lp")
            .fails(2, "p.lp: line 1: this board's size is 5, not 6");
        folder.run("count 5 --given-file missing").fails(2, "missing");
    }

    #[test]
    fn the_largest_board_is_counted_listed_and_journalled_with_few_rows_free() {
        let folder = Folder::new();
        let given = all_but(10_000, 3, |row| row % 500 == 7);
        folder.write("given", given.iter().map(|queen| format!("{queen}\n")).collect::<String>());
        let listed = folder.run("list 10000 --given-file given").ok();
        let estimate = folder.run("estimate 10000 --given-file given --budget 0.1s");
        assert!(estimate.code == 0 && estimate.err.contains("sampling for up to"), "{estimate:?}");
        folder.run("count 10000 --given-file given --shard 1/2 --checkpoint j").ok();
        folder.write("finish", offered(&folder.run("merge j").fails(3, "--shard 2/2")));
        assert_eq!(folder.script(". ./finish").ok(), format!("{}\n", listed.lines().count()));
        run("count 40 --given 1:1").fails(2, "leave 39 rows of n = 40 free: the limit here is 32");
    }

    #[test]
    fn blocked_squares_are_part_of_a_journal() {
        let folder = Folder::new();
        assert_eq!(
            folder.run("count 8 --blocked 1:1,c3 --checkpoint j --format json").json()["blocked"],
            "1:1,6:3"
        );
        folder.run("count 8 --checkpoint j").fails(2, "blocked 1:1,6:3, not");
        folder.run("count 8 --blocked 1:1 --method colour").fails(2, "blocked squares");
    }

    #[test]
    fn a_list_that_is_slow_to_start_points_to_solve() {
        let folder = Folder::new();
        let child =
            folder.start_script("exec timeout 2m queens list 60 --limit 1 --given 2:3 2>log");
        folder.wait_for_words("log", "`queens solve`");
        signal(&child, "TERM");
        // `timeout` passes the signal on, and then dies of it or exits with its code.
        let ended = Run::of(child);
        assert!(matches!(ended.code, -1 | 143) && ended.out.is_empty(), "{ended:?}");
    }

    #[test]
    fn pictures_mark_given_queens_blocked_squares_and_attacks() {
        let svg = run("solve 30 --given 2:3 --blocked 1:1,1:2 --format svg").ok();
        let counts = ["xlink:href=\"#queen\"", "class=\"given\"", "l6 6m", ">30</text>"]
            .map(|mark| svg.matches(mark).count());
        assert_eq!(counts, [30, 1, 2, 2]);
        let attacks = feed("check --format svg", "1 3 2 4");
        assert!(attacks.code == 1 && attacks.out.matches("class=\"attack\"").count() == 2);
        feed("check --format svg", run("construct 1001").ok()).fails(2, "up to n = 1000");
    }
}
