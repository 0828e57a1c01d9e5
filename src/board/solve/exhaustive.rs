//! Depth-first search that fills the row or column with the fewest open squares next.

use super::{Context, Interrupted};
use crate::board::Square;
use crate::board::remainder::Remainder;

/// A row or a column: `0..n` are the rows, and `n..2n` the columns.
type Line = usize;

/// A line that is being filled. Its squares are tried in cyclic order, from the most promising.
struct Branch {
    line: Line,
    /// The index of the first square to try, among the puzzle's free crossing lines.
    first: usize,
    tried: usize,
    queen: Option<Square>,
}

struct Search {
    board: Remainder,
    is_free: Vec<bool>,
    /// The number of open squares in each free line.
    choices: Vec<u32>,
}

/// The result of a search that has a budget.
pub(super) enum Answer {
    /// The queens of the free rows.
    Solution(Vec<Square>),
    Impossible,
    OutOfBudget,
}

/// Searches for a solution, and places at most `placements` queens while it does.
pub(super) fn search(
    board: Remainder,
    mut placements: u64,
    context: &mut Context<'_>,
) -> Result<Answer, Interrupted> {
    let size = board.rows.len();
    let mut search = Search::new(board, context)?;
    let mut branches: Vec<Branch> = Vec::new();
    loop {
        if branches.len() == size {
            return Ok(Answer::Solution(branches.iter().filter_map(|it| it.queen).collect()));
        }
        branches.extend(search.branch(context));
        // Go back to the latest line that has a square left.
        let queen = loop {
            let Some(branch) = branches.last_mut() else { return Ok(Answer::Impossible) };
            if let Some(queen) = branch.queen.take() {
                search.take_back(queen);
            }
            while branch.tried < size && branch.queen.is_none() {
                branch.queen =
                    search.open_square(branch.line, (branch.first + branch.tried) % size);
                branch.tried += 1;
            }
            match branch.queen {
                Some(queen) => break queen,
                None => drop(branches.pop()),
            }
        };
        let Some(left) = placements.checked_sub(1) else { return Ok(Answer::OutOfBudget) };
        placements = left;
        if placements.is_multiple_of(64) {
            context.check()?;
        }
        search.place(queen);
    }
}

impl Search {
    fn new(board: Remainder, context: &Context<'_>) -> Result<Self, Interrupted> {
        let n = board.n as usize;
        let mut is_free = vec![false; 2 * n];
        let mut choices = vec![0; 2 * n];
        board.columns.iter().for_each(|&column| is_free[n + column as usize] = true);
        for &row in &board.rows {
            context.check()?;
            is_free[row as usize] = true;
            for &column in &board.columns {
                let open = u32::from(board.is_open(Square::new(row, column)));
                choices[row as usize] += open;
                choices[n + column as usize] += open;
            }
        }
        Ok(Self { board, is_free, choices })
    }

    fn lines_of(&self, square: Square) -> [Line; 2] {
        [square.row as usize, (self.board.n + square.column) as usize]
    }

    #[inline]
    fn is_open(&self, square: Square) -> bool {
        self.lines_of(square).iter().all(|&line| self.is_free[line]) && self.board.is_open(square)
    }

    /// Returns the square where `line` meets the crossing line of index `at`, if it is open.
    fn open_square(&self, line: Line, at: usize) -> Option<Square> {
        let square = match (line as u32).checked_sub(self.board.n) {
            None => Square::new(line as u32, self.board.columns[at]),
            Some(column) => Square::new(self.board.rows[at], column),
        };
        self.is_open(square).then_some(square)
    }

    /// Branches on the free line with the fewest choices, unless it has none. Ties are random.
    fn branch(&self, context: &mut Context<'_>) -> Option<Branch> {
        let Remainder { n, rows, columns, .. } = &self.board;
        let size = rows.len();
        let line_start = context.random_below(size);
        let square_start = context.random_below(size);
        let from = |start: usize| (start..size).chain(0..start);
        let lines = from(line_start).flat_map(|at| [rows[at] as usize, (n + columns[at]) as usize]);
        let line =
            lines.filter(|&line| self.is_free[line]).min_by_key(|&line| self.choices[line])?;
        // The square whose crossing line has the fewest choices removes the fewest from other lines.
        let crossing = |square: Square| {
            self.lines_of(square).map(|line| self.choices[line]).into_iter().sum::<u32>()
        };
        let open = from(square_start).filter_map(|at| Some((at, self.open_square(line, at)?)));
        let (first, _) = open.min_by_key(|&(_, square)| crossing(square))?;
        Some(Branch { line, first, tried: 0, queen: None })
    }

    fn place(&mut self, queen: Square) {
        self.count_attacked(queen, -1);
        self.lines_of(queen).into_iter().for_each(|line| self.is_free[line] = false);
        self.board.add(queen);
    }

    fn take_back(&mut self, queen: Square) {
        self.board.remove(queen);
        self.lines_of(queen).into_iter().for_each(|line| self.is_free[line] = true);
        self.count_attacked(queen, 1);
    }

    /// Adds `change` to the choices of both lines of each open square that `queen` would attack.
    fn count_attacked(&mut self, queen: Square, change: i32) {
        for at in 0..self.board.rows.len() {
            let (row, column) = (self.board.rows[at], self.board.columns[at]);
            let reach = row.abs_diff(queen.row);
            let mut count = |square: Square| {
                if square != queen && square.column < self.board.n && self.is_open(square) {
                    for line in self.lines_of(square) {
                        self.choices[line] = self.choices[line].wrapping_add_signed(change);
                    }
                }
            };
            count(Square::new(queen.row, column));
            for column in [queen.column, queen.column + reach, queen.column.wrapping_sub(reach)] {
                count(Square::new(row, column));
            }
        }
    }
}
