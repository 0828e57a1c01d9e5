//! The rows of a board that is drawn, or written in FEN.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::lexer::{has_digit, number, numbers, words};

pub(super) const QUEENS: &str = "Qq♛♕👑";
/// Queens in a grid that has none of the above, where no symbol is the rarer of two.
pub(super) const MARKS: &str = "Xx*#1";
const BLANKS: &str = ".-_0Oo·□ ";
/// Stands for a number above 1 before a row of 0 and 1, which can only be its label.
pub(super) const LABEL: char = '\0';

/// A row, as runs of one symbol.
pub(super) struct Row(pub(super) Vec<(char, usize)>);

impl Row {
    /// The row that `text` is, if it has one queen among at least four squares that are evenly spaced, and
    /// the numbers that its words are if they are all numbers.
    pub(super) fn plain(text: &str) -> Option<(Row, Vec<u32>)> {
        let bytes = text.trim_matches(' ').as_bytes();
        let gap = bytes.iter().skip(1).take_while(|byte| b" ,".contains(byte)).count();
        let at = memchr::memchr2(b'Q', b'1', bytes)?;
        let (step, queen, blank) =
            (gap + 1, bytes[at], *bytes.get(if at == 0 { gap + 1 } else { 0 })?);
        let (width, column) = ((bytes.len() + gap) / step, at / step);
        let is_pair = matches!((blank, queen), (b'.' | b'_' | b'-', b'Q') | (b'0', b'1'));
        // Without the queen's cell, the text repeats itself at each step.
        let repeats =
            |part: &[u8]| part.get(step..).is_none_or(|later| later == &part[..later.len()]);
        let (before, after) = (&bytes[..at], &bytes[at + 1..]);
        let is_even = repeats(before)
            && repeats(after)
            && (after.is_empty()
                || after.get(..gap) == bytes.get(1..step) && after.get(gap) == Some(&blank));
        if !(is_pair
            && width >= 4
            && at % step == 0
            && (bytes.len() + gap).is_multiple_of(step)
            && is_even)
            || gap > 2
        {
            return None;
        }
        let runs = [(blank, column), (queen, 1), (blank, width - column - 1)];
        let row = Row(runs
            .into_iter()
            .filter(|&(_, len)| len > 0)
            .map(|(symbol, len)| (symbol.into(), len))
            .collect());
        Some((row, if queen == b'1' { numbers(text)? } else { Vec::new() }))
    }

    /// The rows that `text` is: FEN, a word each, cells that are mostly empty, or spaced squares.
    pub(super) fn all_in(text: &str) -> Option<Vec<Row>> {
        let mut text = Cow::from(text);
        if text.contains(['e', 'E']) || text.contains("0.") || text.contains("1.") {
            let by_value = |word: &regex_lite::Captures| match (
                word[0].to_lowercase().as_str(),
                number(&word[0]),
            ) {
                ("false", _) | (_, Some(0)) => "0".to_owned(),
                ("true", _) | (_, Some(1)) => "1".to_owned(),
                _ => word[0].to_owned(),
            };
            let values = regex!(r"(?i)\b(false|true)\b|-?\b\d(\.\d+(e[+-]?\d+)?|\.?e[+-]?\d+)\b");
            let whole = values.replace_all(&text, by_value).into_owned();
            text = regex!(r"-?\b([01])\.(\W|$)").replace_all(&whole, "$1$2").into_owned().into();
        }
        let fen = regex!(r"^\W*((\d{1,4}|[Qq])+(/(\d{1,4}|[Qq])+)+)(\W|$)");
        let fen = text.contains('/').then(|| fen.captures(&text)).flatten();
        if let Some(fen) = fen.filter(|fen| fen[1].contains(['Q', 'q'])) {
            let gap = |gap: &regex_lite::Captures| {
                ".".repeat(number(&gap[0]).unwrap_or(0).min(9999) as usize)
            };
            return regex!(r"\d+").replace_all(&fen[1], gap).split('/').map(Row::of).collect();
        }
        // Numbers at the ends are labels, unless a 1 there is the row's only mark.
        let ends = regex!(r"^( *\d+[,;\t]?)?(\D*[^\d\s,;]\D*?)(\d+\s*)?$");
        let text = match has_digit(&text).then(|| ends.captures(&text)).flatten() {
            Some(parts) if !regex!(r"^[\s|._-]*1[\s|._-]*$").is_match(&text) => parts[2].to_owned(),
            _ => regex!(r"^\s*([2-9]|[1-9]\d+)((\W+[01]){4,}\W*)$")
                .replace(&text, "\0$2")
                .into_owned(),
        };
        let (words, inner): (Vec<&str>, _) = (words(&text).collect(), text.trim_matches(' '));
        let inner =
            inner.strip_prefix('|').and_then(|cells| cells.strip_suffix('|')).unwrap_or(inner);
        let cell = |cell: &str| cell.trim_matches([' ', '"', '\'']).parse().unwrap_or(' ');
        let (cells, squares): (String, _) =
            (inner.split([',', ';', '\t', '|']).map(cell).collect(), words.concat());
        let is_spaced = squares.chars().count() == words.len();
        let is_rule = regex!(r"^[-+─-╿]+$").is_match(&squares) && squares.matches('+').count() != 1;
        let is_sparse =
            words.len() <= 2 && cells.replace(' ', "") == squares && cells.contains(' ');
        let is_border = is_rule && !is_spaced;
        let is_text =
            words.len() != 1 && !is_spaced || squares.len() < 3 && number(&squares).is_some();
        let rows = match words.len() {
            _ if is_border || squares.contains(|c| ('2'..='9').contains(&c)) => return None,
            _ if is_sparse && (cells.len() > 2 || number(&squares).is_none()) => vec![cells],
            2.. if words.iter().all(|word| word.chars().count() == words.len()) => {
                words.iter().map(|&word| word.to_owned()).collect()
            }
            count if count == 0 || is_text => return None,
            _ => unflattened(&squares.chars().collect::<Vec<_>>()),
        };
        let rows: Vec<Row> = rows.iter().map(|row| Row::of(row)).collect::<Option<_>>()?;
        (rows[0].width() > 1 || rows[0].has(QUEENS) || rows[0].has("X*")).then_some(rows)
    }

    /// `None` for what is likelier text: symbols that are not known, unless there are few.
    fn of(squares: &str) -> Option<Self> {
        let squares: Vec<char> = squares.chars().collect();
        let row = Row(squares.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect());
        let others: BTreeSet<char> = row.symbols().filter(|&c| !QUEENS.contains(c)).collect();
        let most =
            if row.has(QUEENS) && others.iter().any(|c| c.is_alphanumeric()) { 1 } else { 2 };
        (row.is_known() || squares.len() > 2 && others.len() <= most).then_some(row)
    }

    pub(super) fn width(&self) -> usize {
        self.0.iter().map(|(_, len)| len).sum()
    }

    pub(super) fn symbols(&self) -> impl Iterator<Item = char> {
        self.0.iter().map(|&(symbol, _)| symbol)
    }

    pub(super) fn has(&self, symbols: &str) -> bool {
        self.symbols().any(|symbol| symbols.contains(symbol))
    }

    pub(super) fn is_known(&self) -> bool {
        self.symbols()
            .all(|c| c == LABEL || [QUEENS, MARKS, BLANKS].iter().any(|known| known.contains(c)))
    }

    pub(super) fn is_uniform(&self) -> bool {
        self.0.len() == 1 && !self.has(QUEENS) && !self.has("1")
    }
}

/// One row, or all n rows of a grid on one line: n² squares, of which n have one symbol.
fn unflattened(squares: &[char]) -> Vec<String> {
    let (n, like_first) =
        (squares.len().isqrt(), squares.iter().filter(|&&c| c == squares[0]).count());
    let is_flat = n >= 4 && n * n == squares.len() && [n, n * n - n].contains(&like_first);
    squares.chunks(if is_flat { n } else { squares.len() }).map(String::from_iter).collect()
}
