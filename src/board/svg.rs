//! Boards as pictures. A square is 10 units, and the queen is drawn, so no font needs a chess glyph.

use std::io::{self, Write};

use super::notation::invalid;
use super::{Board, Notation, Square};

/// The largest board that gets letters and numbers along its edges.
const LABELLED: u32 = 26;
/// From this size up a queen would be a speck, so her whole square is filled.
const FILLED: u32 = 100;

const DEFINITIONS: &str = r##"<defs>
<pattern id="squares" width="20" height="20" patternUnits="userSpaceOnUse"><rect width="20" height="20" fill="#f0d9b5"/><path d="M10 0h10v10H10zM0 10h10v10H0z" fill="#b58863"/></pattern>
<g id="queen" fill="#1f2430"><path d="M2.7 7 1.5 3.1 3.4 5.2 3.2 2.3 4.4 4.9 5 1.9 5.6 4.9 6.8 2.3 6.6 5.2 8.5 3.1 7.3 7z"/><rect x="2.7" y="7.25" width="4.6" height=".6" rx=".3"/><rect x="2.2" y="8.1" width="5.6" height=".8" rx=".4"/><circle cx="1.5" cy="2.9" r=".5"/><circle cx="3.2" cy="2.1" r=".5"/><circle cx="5" cy="1.7" r=".5"/><circle cx="6.8" cy="2.1" r=".5"/><circle cx="8.5" cy="2.9" r=".5"/></g>
</defs>"##;

/// Writes one SVG picture of all of `boards`, numbered in rows, with no line end after it.
///
/// # Errors
/// Those of `out`, and [`io::ErrorKind::InvalidInput`] if the boards differ in size or are too
/// large for [`Notation::Svg`].
pub fn write_svg_sheet(out: &mut impl Write, boards: &[Board]) -> io::Result<()> {
    let n = Notation::Svg.size(boards.first().map_or(0, |board| board.columns().len()))?;
    if boards.iter().any(|board| board.n() != n) {
        return Err(invalid("the boards of a sheet must be of one size"));
    }
    write_boards(out, n, &boards.iter().map(|board| board.queens().collect()).collect::<Vec<_>>())
}

pub(super) fn write_boards(out: &mut impl Write, n: u32, boards: &[Vec<Square>]) -> io::Result<()> {
    let (side, alone) = (10 * u64::from(n), boards.len() <= 1);
    let margin = if alone { (side / 40).max(7) } else { side / 10 + 2 };
    let pitch = side + 2 * margin;
    let across = (1..).find(|across| across * across >= boards.len() as u64).unwrap_or(1);
    let (width, height) = (across * pitch, (boards.len() as u64).div_ceil(across).max(1) * pitch);
    let pixels = if alone { (5 * pitch).min(1000) } else { across * (5 * pitch / 2).min(400) };
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{pixels}" height="{}" viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle">"#,
        pixels * height / width
    )?;
    writeln!(out, "<title>{n} queens</title>\n{DEFINITIONS}")?;
    writeln!(out, r##"<rect width="{width}" height="{height}" fill="#fbf8f2"/>"##)?;

    for (number, queens) in (0..).zip(boards) {
        let (x, y) = (number % across * pitch + margin, number / across * pitch + margin);
        writeln!(out, r##"<g transform="translate({x} {y})" fill="#5b4636">"##)?;
        let squares = if n < FILLED { "url(#squares)" } else { "#f0d9b5" };
        let line = (side as f64 / 200.0).max(0.4);
        writeln!(
            out,
            r##"<rect width="{side}" height="{side}" fill="{squares}" stroke="#5b4636" stroke-width="{line}"/>"##
        )?;
        for queen in queens {
            let (x, y) = (10 * queen.column, 10 * queen.row);
            if n < FILLED {
                writeln!(out, r##"<use href="#queen" x="{x}" y="{y}"/>"##)?;
            } else {
                writeln!(
                    out,
                    r##"<rect x="{x}" y="{y}" width="10" height="10" fill="#1f2430"/>"##
                )?;
            }
        }
        if !alone {
            let size = margin * 3 / 4;
            writeln!(
                out,
                r#"<text x="{}" y="{}" font-size="{size}">{}</text>"#,
                side / 2,
                side + margin * 9 / 10,
                number + 1
            )?;
        } else if n <= LABELLED {
            write_edges(out, n)?;
        }
        writeln!(out, "</g>")?;
    }
    write!(out, "</svg>")
}

fn write_edges(out: &mut impl Write, n: u32) -> io::Result<()> {
    for line in 0..n {
        let (middle, file) = (10 * line + 5, char::from(b'a' + line as u8));
        writeln!(out, r#"<text x="{middle}" y="{}.6" font-size="3.6">{file}</text>"#, 10 * n + 4)?;
        writeln!(
            out,
            r#"<text x="-3.5" y="{}.3" font-size="3.6">{}</text>"#,
            middle + 1,
            n - line
        )?;
    }
    Ok(())
}
