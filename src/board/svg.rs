//! Boards as pictures. A square is 10 units, and the queen is drawn, so no font needs a chess glyph.

use std::io::{self, Write};

use super::{Board, Checked, Puzzle, Square};

/// The largest board that can be drawn.
pub(super) const LARGEST: u32 = 1000;
/// The largest board whose edges have chess's letters and numbers. Larger ones count rows and columns.
const LETTERED: u32 = 26;
/// From this size up a queen would be a speck, so her whole square is filled.
const FILLED: u32 = 100;
/// The most attacks that are drawn on one board.
const ATTACKS: usize = 200;

const INK: &str = "#1f2430";
const GIVEN: &str = "#0b5cad";
const ATTACK: &str = "#d21f1f";

const DEFINITIONS: &str = r##"<defs>
<pattern id="squares" width="20" height="20" patternUnits="userSpaceOnUse"><rect width="20" height="20" fill="#f0d9b5"/><path d="M10 0h10v10H10zM0 10h10v10H0z" fill="#b58863"/></pattern>
<g id="queen"><path d="M2.7 7 1.5 3.1 3.4 5.2 3.2 2.3 4.4 4.9 5 1.9 5.6 4.9 6.8 2.3 6.6 5.2 8.5 3.1 7.3 7z"/><rect x="2.7" y="7.25" width="4.6" height=".6" rx=".3"/><rect x="2.2" y="8.1" width="5.6" height=".8" rx=".4"/><circle cx="1.5" cy="2.9" r=".5"/><circle cx="3.2" cy="2.1" r=".5"/><circle cx="5" cy="1.7" r=".5"/><circle cx="6.8" cy="2.1" r=".5"/><circle cx="8.5" cy="2.9" r=".5"/></g>
</defs>"##;

/// One SVG picture of some boards, with coordinates along their edges. Several are numbered in rows.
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
    /// What is marked on all of them.
    marks: Puzzle,
}

impl Picture {
    /// Solutions of `puzzle`, with its given queens in blue and its blocked squares crossed out.
    pub fn of_solutions(puzzle: &Puzzle, boards: &[Board]) -> Self {
        Self {
            boards: boards.iter().map(|board| (board.n(), board.queens().collect())).collect(),
            marks: puzzle.clone(),
        }
    }

    /// Boards that have been checked, with a red line for each of their first 200 attacks.
    pub fn of_checked(boards: &[Checked]) -> Self {
        Self {
            boards: boards.iter().map(|board| (board.n, board.queens().collect())).collect(),
            marks: Puzzle::default(),
        }
    }

    /// Writes it, with no line end after it. `out` should be buffered.
    ///
    /// # Errors
    /// Those of `out`, and [`io::ErrorKind::InvalidInput`] for a board past n = 1000.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (n, count) =
            (self.boards.iter().map(|(n, _)| *n).max().unwrap_or(0), self.boards.len() as u64);
        if n > LARGEST {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "the board is too large for a picture",
            ));
        }
        let (side, is_alone) = (10 * u64::from(n), count <= 1);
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
        for (number, (n, queens)) in (0..).zip(&self.boards) {
            let (x, y) = (number % across * pitch + margin, number / across * pitch + margin);
            writeln!(out, r##"<g transform="translate({x} {y})" fill="#5b4636">"##)?;
            self.write_board(out, *n, queens)?;
            write_coordinates(out, *n)?;
            if !is_alone {
                writeln!(
                    out,
                    r#"<text x="{}" y="-{}" font-size="{}">{}</text>"#,
                    5 * n,
                    margin / 4,
                    margin / 2,
                    number + 1
                )?;
            }
            writeln!(out, "</g>")?;
        }
        write!(out, "</svg>")
    }

    fn write_board(&self, out: &mut impl Write, n: u32, queens: &[Square]) -> io::Result<()> {
        let (side, squares) = (10 * n, if n < FILLED { "url(#squares)" } else { "#f0d9b5" });
        let line = (f64::from(side) / 200.0).max(0.4);
        writeln!(
            out,
            r##"<rect width="{side}" height="{side}" fill="{squares}" stroke="#5b4636" stroke-width="{line}"/>"##
        )?;
        if !self.marks.blocked().is_empty() {
            let cross = |square: &Square| {
                format!("M{} {}l6 6m0-6l-6 6", 10 * square.column + 2, 10 * square.row + 2)
            };
            let crosses: String = self.marks.blocked().iter().map(cross).collect();
            writeln!(
                out,
                r##"<path class="blocked" d="{crosses}" stroke="#5b4636" stroke-width="1.2" stroke-linecap="round"/>"##
            )?;
        }
        let pairs = queens
            .iter()
            .enumerate()
            .flat_map(|(at, a)| queens[..at].iter().map(move |b| [*a, *b]));
        let attacks: Vec<[Square; 2]> =
            pairs.filter(|[a, b]| a.attacks(*b)).take(ATTACKS).collect();
        for attack in &attacks {
            let [[x1, y1], [x2, y2]] =
                attack.map(|queen| [10 * queen.column + 5, 10 * queen.row + 5]);
            writeln!(
                out,
                r#"<line class="attack" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{ATTACK}" stroke-width="{}"/>"#,
                2.0 * line
            )?;
        }
        for queen in queens {
            let (x, y, is_given) = (
                10 * queen.column,
                10 * queen.row,
                self.marks.given().binary_search(queen).is_ok(),
            );
            let fill = if attacks.as_flattened().contains(queen) {
                ATTACK
            } else if is_given {
                GIVEN
            } else {
                INK
            };
            // A frame tells a given queen apart where colour cannot.
            if is_given {
                writeln!(
                    out,
                    r##"<rect class="given" x="{x}.5" y="{y}.5" width="9" height="9" fill="#dcebfa" stroke="{GIVEN}"/>"##
                )?;
            }
            if n < FILLED {
                writeln!(
                    out,
                    r##"<use href="#queen" xlink:href="#queen" x="{x}" y="{y}" fill="{fill}"/>"##
                )?;
            } else {
                writeln!(out, r#"<rect x="{x}" y="{y}" width="10" height="10" fill="{fill}"/>"#)?;
            }
        }
        Ok(())
    }
}

/// Labels the bottom and the left edge: every line of a small board, and round numbers of a large one.
fn write_coordinates(out: &mut impl Write, n: u32) -> io::Result<()> {
    let size = (f64::from(n) / 5.0).max(3.6);
    let step = [1, 2, 5, 10, 20, 50, 100]
        .into_iter()
        .find(|step| n / step <= LETTERED * 3 / 4)
        .filter(|_| n > LETTERED)
        .unwrap_or(1);
    for line in (1..=n).filter(|line| line % step == 0 || *line == 1) {
        let (column, row) = match n {
            ..=LETTERED => (char::from(b'`' + line as u8).to_string(), n + 1 - line),
            _ => (line.to_string(), line),
        };
        let middle = f64::from(10 * line - 5);
        writeln!(
            out,
            r#"<text x="{middle}" y="{:.1}" font-size="{size}">{column}</text>"#,
            f64::from(10 * n) + 1.3 * size
        )?;
        writeln!(
            out,
            r#"<text x="-{:.1}" y="{:.1}" font-size="{size}" text-anchor="end">{row}</text>"#,
            size / 2.0,
            middle + size / 3.0
        )?;
    }
    Ok(())
}
