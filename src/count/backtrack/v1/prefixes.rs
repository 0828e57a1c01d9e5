//! The chunks of `backtrack/1` on a board with blocked squares, or one larger than 32.
//!
//! Few of such a board's squares may be open, so a fixed number of cuts could make billions of empty
//! chunks. These are cut by the placements that there really are.

use crate::board::compact::CompactBoard;

/// Every peaceful way to fill the first few free rows, in lexicographic order, as positions among
/// the free columns. There are as few rows as give enough of them.
pub(in crate::count::backtrack) fn prefixes(board: &CompactBoard) -> Vec<Vec<u8>> {
    let enough = 1 << board.size().saturating_sub(6).min(14);
    let mut prefixes = vec![Vec::new()];
    for row in 0..board.size() {
        if prefixes.len() >= enough {
            break;
        }
        let longer = |prefix: &Vec<u8>| {
            let (open, prefix) = (board.after_prefix(prefix)[row], prefix.clone());
            (0..32)
                .filter(move |column| open >> column & 1 == 1)
                .map(move |column| [&prefix[..], &[column]].concat())
        };
        prefixes = prefixes.iter().flat_map(longer).collect();
    }
    prefixes
}
