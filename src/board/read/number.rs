//! Whole numbers, as people and programs write them.

/// The value of a word that is a whole number, or `u32::MAX` if it is larger. Spreadsheets and
/// NumPy may write 12 as `12.0` or `1.20e+01`.
#[inline]
pub(super) fn number(word: &[u8]) -> Option<u32> {
    match digits(word) {
        ([], _) => None,
        (whole, []) => Some(value(whole.iter())),
        (whole, rest) => decimal(whole, rest),
    }
}

/// The same for a number with a fraction or an exponent in the `rest` of it.
fn decimal(whole: &[u8], rest: &[u8]) -> Option<u32> {
    let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), digits);
    let exponent = match rest {
        [] => 0,
        [b'e' | b'E', signed @ ..] => match digits(signed.strip_prefix(b"+").unwrap_or(signed)) {
            (exponent @ [_, ..], []) => value(exponent.iter()) as usize,
            _ => return None,
        },
        _ => return None,
    };
    let (moved, left) = fraction.split_at(exponent.min(fraction.len()));
    // Ten zeros make any number but 0 too large.
    let zeros = std::iter::repeat_n(&b'0', (exponent - moved.len()).min(10));
    left.iter().all(|&digit| digit == b'0').then(|| value(whole.iter().chain(moved).chain(zeros)))
}

/// The digits at the start of `text`, and the rest.
#[inline]
fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}

#[inline]
fn value<'a>(digits: impl Iterator<Item = &'a u8>) -> u32 {
    digits
        .fold(0, |value: u32, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_only_if_it_is_whole() {
        let read = |word: &str| number(word.as_bytes());
        let twelves = ["12", "012", "12.", "12.00", "1.2e1", "1.200000e+01", "12E+00", "0.12e2"];
        assert_eq!(twelves.map(read), [Some(12); 8]);
        assert_eq!(["3e2", "0e99999999999", "1e10"].map(read), [300, 0, u32::MAX].map(Some));
        let others = ["", ".5", "1.5", "1.25e1", "1e", "1e+", "1e-1", "1e1x", "e4", "-1", "1.0.0"];
        assert_eq!(others.map(read), [None; 11]);
    }
}
