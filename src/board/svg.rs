//! Boards as pictures. A square is 10 units wide. The queen is a path, so it needs no chess font.

use std::io::{self, Write};

use super::{Board, Checked, Puzzle, Square};

/// The largest board that can be drawn.
pub(super) const MAX_N: u32 = 1000;
/// The largest board whose edges have chess's letters and numbers. Larger ones have numbers.
const MAX_LETTERED: u32 = 26;
/// From this size up a queen would be a speck, so its whole square is filled.
const MIN_FILLED: u32 = 100;
/// The most attacks that are drawn on one board.
const MAX_ATTACKS: usize = 200;

const INK: &str = "#1f2430";
const GIVEN: &str = "#0b5cad";
const ATTACK: &str = "#d21f1f";

const DEFINITIONS: &str = r##"<defs>
<pattern id="squares" width="20" height="20" patternUnits="userSpaceOnUse"><rect width="20" height="20" fill="#f0d9b5"/><path d="M10 0h10v10H10zM0 10h10v10H0z" fill="#b58863"/></pattern>
<g id="queen"><path d="M2.7 7 1.5 3.1 3.4 5.2 3.2 2.3 4.4 4.9 5 1.9 5.6 4.9 6.8 2.3 6.6 5.2 8.5 3.1 7.3 7z"/><rect x="2.7" y="7.25" width="4.6" height=".6" rx=".3"/><rect x="2.2" y="8.1" width="5.6" height=".8" rx=".4"/><circle cx="1.5" cy="2.9" r=".5"/><circle cx="3.2" cy="2.1" r=".5"/><circle cx="5" cy="1.7" r=".5"/><circle cx="6.8" cy="2.1" r=".5"/><circle cx="8.5" cy="2.9" r=".5"/></g>
</defs>"##;

/// One SVG picture of some boards, with coordinates along their edges. Several boards are
/// numbered, and laid out in rows.
///
/// ```
/// use queens::board::{Picture, Puzzle, Square};
///
/// let puzzle = Puzzle::new(5, &[Square::new(0, 0)], &[Square::new(2, 2)])?;
/// let mut svg = Vec::new();
/// Picture::of_solutions(&puzzle, &puzzle.solutions()?.collect::<Vec<_>>()).write(&mut svg)?;
/// assert!(svg.starts_with(b"<svg"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Picture {
    /// The size and the queens of each board.
    boards: Vec<(u32, Vec<Square>)>,
    /// The given queens and blocked squares that are marked on every board.
    marks: Puzzle,
}

impl Picture {
    /// Draws solutions of `puzzle`, with its given queens in blue and its blocked squares crossed out.
    pub fn of_solutions(puzzle: &Puzzle, boards: &[Board]) -> Self {
        let boards = boards.iter().map(|board| (board.n(), board.queens().collect())).collect();
        Self { boards, marks: puzzle.clone() }
    }

    /// Draws checked boards, with a red line for each of their first 200 attacks.
    pub fn of_checked(boards: &[Checked]) -> Self {
        let boards = boards.iter().map(|board| (board.n, board.queens().collect())).collect();
        Self { boards, marks: Puzzle::default() }
    }

    /// Writes the picture, with no line end after it. `out` should be buffered.
    ///
    /// # Errors
    /// Returns any error of `out`, or [`io::ErrorKind::InvalidInput`] if a size is above 1000.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let n = self.boards.iter().map(|(n, _)| *n).max().unwrap_or(0);
        if n > MAX_N {
            return Err(invalid("the board is too large for a picture"));
        }
        let count = self.boards.len() as u64;
        let is_alone = count <= 1;
        let side = 10 * u64::from(n);
        let margin = (side / 14).max(7) * if is_alone { 2 } else { 3 } / 2;
        let pitch = side + 2 * margin;
        let across = (1..).find(|across| across * across >= count).unwrap_or(1);
        let (width, height) = (across * pitch, count.div_ceil(across).max(1) * pitch);
        let pixels = if is_alone { (5 * pitch).min(1000) } else { across * (3 * pitch).min(400) };
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{pixels}" height="{}" viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle">"#,
            pixels * height / width
        )?;
        writeln!(out, "<title>{n} queens</title>\n{DEFINITIONS}")?;
        writeln!(out, r##"<rect width="{width}" height="{height}" fill="#fbf8f2"/>"##)?;
        for (index, (n, queens)) in (0..).zip(&self.boards) {
            let (x, y) = (index % across * pitch + margin, index / across * pitch + margin);
            writeln!(out, r##"<g transform="translate({x} {y})" fill="#5b4636">"##)?;
            self.write_board(out, *n, queens)?;
            write_coordinates(out, *n)?;
            if !is_alone {
                let (x, y) = (5 * n, margin / 4);
                let size = margin / 2;
                writeln!(out, r#"<text x="{x}" y="-{y}" font-size="{size}">{}</text>"#, index + 1)?;
            }
            writeln!(out, "</g>")?;
        }
        write!(out, "</svg>")
    }

    fn write_board(&self, out: &mut impl Write, n: u32, queens: &[Square]) -> io::Result<()> {
        let side = 10 * n;
        let squares = if n < MIN_FILLED { "url(#squares)" } else { "#f0d9b5" };
        let line = (f64::from(side) / 200.0).max(0.4);
        let style = format!(r##"fill="{squares}" stroke="#5b4636" stroke-width="{line}""##);
        writeln!(out, r#"<rect width="{side}" height="{side}" {style}/>"#)?;
        if !self.marks.blocked().is_empty() {
            write!(out, r#"<path class="blocked" d=""#)?;
            for square in self.marks.blocked() {
                write!(out, "M{} {}l6 6m0-6l-6 6", 10 * square.column + 2, 10 * square.row + 2)?;
            }
            writeln!(out, r##"" stroke="#5b4636" stroke-width="1.2" stroke-linecap="round"/>"##)?;
        }
        let with_earlier = |at: usize| queens[..at].iter().map(move |&other| [queens[at], other]);
        let pairs = (0..queens.len()).flat_map(with_earlier);
        let attacks: Vec<_> = pairs.filter(|[a, b]| a.attacks(*b)).take(MAX_ATTACKS).collect();
        let style = format!(r#"stroke="{ATTACK}" stroke-width="{}""#, 2.0 * line);
        for attack in &attacks {
            let [[x1, y1], [x2, y2]] = attack.map(|end| [10 * end.column + 5, 10 * end.row + 5]);
            let ends = format!(r#"x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}""#);
            writeln!(out, r#"<line class="attack" {ends} {style}/>"#)?;
        }
        for queen in queens {
            let (x, y) = (10 * queen.column, 10 * queen.row);
            let mut fill = INK;
            if self.marks.given().binary_search(queen).is_ok() {
                fill = GIVEN;
                // The frame marks a given queen for readers who cannot tell the colours apart.
                let frame = r##"width="9" height="9" fill="#dcebfa""##;
                writeln!(
                    out,
                    r#"<rect class="given" x="{x}.5" y="{y}.5" {frame} stroke="{GIVEN}"/>"#
                )?;
            }
            if attacks.as_flattened().contains(queen) {
                fill = ATTACK;
            }
            if n < MIN_FILLED {
                let link = r##"href="#queen" xlink:href="#queen""##;
                writeln!(out, r#"<use {link} x="{x}" y="{y}" fill="{fill}"/>"#)?;
            } else {
                writeln!(out, r#"<rect x="{x}" y="{y}" width="10" height="10" fill="{fill}"/>"#)?;
            }
        }
        Ok(())
    }
}

/// Labels the bottom and left edges: each line of a small board, and round numbers of a large one.
fn write_coordinates(out: &mut impl Write, n: u32) -> io::Result<()> {
    let size = (f64::from(n) / 5.0).max(3.6);
    let is_lettered = n <= MAX_LETTERED;
    let has_room = |step: &u32| is_lettered || n / step < 20;
    let step = [1, 2, 5, 10, 20, 50].into_iter().find(has_room).unwrap_or(100);
    let bottom = f64::from(10 * n) + 1.3 * size;
    for line in (1..=n).filter(|line| line % step == 0 || *line == 1) {
        let (column, row) = if is_lettered {
            (char::from(b'a' + line as u8 - 1).to_string(), n + 1 - line)
        } else {
            (line.to_string(), line)
        };
        let middle = f64::from(10 * line - 5);
        writeln!(out, r#"<text x="{middle}" y="{bottom:.1}" font-size="{size}">{column}</text>"#)?;
        let position = format!(r#"x="-{:.1}" y="{:.1}""#, size / 2.0, middle + size / 3.0);
        writeln!(out, r#"<text {position} font-size="{size}" text-anchor="end">{row}</text>"#)?;
    }
    Ok(())
}

/// Returns the error for a board that cannot be written.
pub(super) fn invalid(why: &'static str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, why)
}
