//! The chunks of `backtrack/1` for a board that has blocked squares or is larger than 32.
//!
//! Such a board may have few open squares, so a fixed number of digits could make billions of empty
//! chunks. Its chunks are therefore the prefixes that actually exist.

use crate::board::compact::CompactBoard;

/// Returns every way to put non-attacking queens in the first few free rows, in lexicographic
/// order. A queen is given by its position among the free columns. The prefixes have the fewest
/// rows that make enough chunks.
pub(in crate::count::backtrack) fn prefixes(board: &CompactBoard) -> Vec<Vec<u8>> {
    let enough = 1 << board.size().saturating_sub(6).min(14);
    let mut prefixes = vec![Vec::new()];
    for row in 0..board.size() {
        if prefixes.len() >= enough {
            break;
        }
        let mut longer = Vec::new();
        for prefix in &prefixes {
            let open = board.after_prefix(prefix)[row];
            for column in (0..32).filter(|column| open >> column & 1 == 1) {
                longer.push([&prefix[..], &[column]].concat());
            }
        }
        prefixes = longer;
    }
    prefixes
}
