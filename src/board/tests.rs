use proptest::prelude::*;

use super::*;
use crate::published;
use crate::testing::{seeded, solutions};

/// The notations that can be read back.
pub(super) const READABLE: [Notation; 5] =
    [Notation::Text, Notation::Grid, Notation::Algebraic, Notation::Fen, Notation::Json];

/// Checks `columns` independently of [`Board::conflict`], by sorting the lines of each slope.
fn is_solution(columns: &[u32]) -> bool {
    let n = columns.len() as i64;
    let distinct = |slope: i64| {
        let mut lines: Vec<i64> =
            (0..).zip(columns).map(|(row, &column)| i64::from(column) + slope * row).collect();
        lines.sort();
        lines.windows(2).all(|pair| pair[0] != pair[1])
    };
    columns.iter().all(|&column| i64::from(column) < n) && [-1, 0, 1].into_iter().all(distinct)
}

pub(super) fn written(notation: Notation, board: &Board) -> String {
    let mut text = Vec::new();
    notation.write(&mut text, board.columns().iter().copied()).unwrap();
    String::from_utf8(text).unwrap()
}

pub(super) fn constructed(n: u32) -> Board {
    Board::new(construct(n).unwrap().collect()).unwrap()
}

#[test]
fn the_formula_gives_a_solution_for_every_size_that_has_one() {
    for n in 0..=5000 {
        match construct(n) {
            Some(columns) => {
                let columns: Vec<u32> = columns.collect();
                assert!(columns.len() == n as usize && is_solution(&columns), "n = {n}");
            }
            None => assert!(n == 2 || n == 3),
        }
    }
    assert_eq!(constructed(8).to_string(), "4 6 8 2 7 1 3 5");
    assert_eq!(constructed(15).to_string(), "7 9 11 13 1 3 5 10 12 14 2 4 6 8 15");
    assert!(construct(2).is_none() && construct(3).is_none());
    assert_eq!(construct(u32::MAX).unwrap().next(), Some(u32::MAX / 2 - 1));
}

#[test]
fn lists_are_whole_sorted_and_valid() {
    for n in 0..=11 {
        let row = published::get(n).unwrap();
        let all: Vec<Board> = solutions(n, &[]).unwrap().collect();
        let unique: Vec<Board> = unique_solutions(n).unwrap().collect();
        assert_eq!((all.len() as u128, Some(unique.len() as u128)), (row.solutions, row.unique));
        assert!(all.is_sorted_by(|a, b| a < b));
        assert!(all.iter().all(|board| is_solution(board.columns())));
        assert!(unique.iter().all(|board| all.binary_search(board).is_ok()));
    }
    assert_eq!(unique_solutions(8).unwrap().last().unwrap().to_string(), "3 6 2 5 8 1 7 4");
}

#[test]
fn the_widest_board_can_be_completed() {
    let whole = constructed(64);
    let given: Vec<Square> = whole.queens().filter(|queen| queen.row % 5 != 3).collect();
    assert!(solutions(64, &given).unwrap().any(|board| board == whole));
    assert_eq!(solutions(64, &[Square::new(63, 0), Square::new(62, 1)]).unwrap().next(), None);
    assert!(solutions(65, &[]).is_err() && solutions(8, &[Square::new(8, 0)]).is_err());
}

#[test]
fn a_trace_of_four_is_the_textbook_one() {
    let steps: Vec<String> = trace(4).unwrap().map(|step| step.event.to_string()).collect();
    let expected = "place 1:1; place 2:3; row 3 is dead; move to 2:4; place 3:2; row 4 is dead; back to row 1; \
        move to 1:2; place 2:4; place 3:1; place 4:3; a solution; back to row 1; \
        move to 1:3; place 2:1; place 3:4; place 4:2; a solution; back to row 1; \
        move to 1:4; place 2:1; place 3:3; row 4 is dead; back to row 2; move to 2:2; row 3 is dead; the end";
    assert_eq!(steps.join("; "), expected);
}

#[test]
fn a_trace_finds_the_solutions_of_the_list() {
    for n in 0..=8 {
        let traced =
            trace(n).unwrap().filter(|step| step.event == Event::Solution).map(|step| step.queens);
        assert!(
            traced.eq(solutions(n, &[]).unwrap().map(|board| board.queens().collect::<Vec<_>>()))
        );
    }
}

#[test]
fn each_notation_is_as_documented() {
    let board = constructed(4);
    let expected = [
        "2 4 1 3",
        ". Q . .\n. . . Q\nQ . . .\n. . Q .",
        "b4 d3 a2 c1",
        "1Q2/3Q/Q3/2Q1",
        "[2,4,1,3]",
    ];
    assert_eq!(READABLE.map(|notation| written(notation, &board)), expected);
    assert_eq!(written(Notation::Svg, &board).matches("<use ").count(), 4);
    assert!(Notation::Algebraic.write(&mut Vec::new(), construct(27).unwrap()).is_err());
    assert!(Notation::Grid.write(&mut Vec::new(), [0, 2].into_iter()).is_err());
}

/// Generates solutions, and random boards that are almost never solutions.
fn boards() -> impl Strategy<Value = Board> {
    let any = (1..=26u32)
        .prop_flat_map(|n| prop::collection::vec(0..n, n as usize))
        .prop_map(|columns| Board::new(columns).unwrap());
    prop_oneof![any, (4..=26u32).prop_map(constructed)]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_notation_reads_back(boards in prop::collection::vec(boards(), 1..4)) {
        for notation in READABLE {
            let text: String = boards.iter().map(|board| written(notation, board) + "\n").collect();
            let read: Vec<_> = check(text.as_bytes()).map(|checked| checked.unwrap().verdict).collect();
            let expected: Vec<_> = boards.iter().map(|board| board.conflict().map_or(Ok(board.clone()), |pair| Err(Flaw::Attack(pair)))).collect();
            prop_assert_eq!(read, expected, "{}", text);
        }
    }

    #[test]
    fn a_conflict_is_two_queens_of_the_board_that_attack(board in boards()) {
        prop_assert_eq!(board.conflict().is_none(), is_solution(board.columns()));
        if let Some([a, b]) = board.conflict() {
            prop_assert!(a.attacks(b) && [a, b].iter().all(|square| board.columns()[square.row as usize] == square.column));
        }
    }
}
