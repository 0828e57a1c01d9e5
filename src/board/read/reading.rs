//! The values of `--notation`.

/// One way to read boards, which settles any doubt. Boards in other forms are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Reading {
    /// Each list is a board's columns: 2 4 1 3
    #[cfg_attr(feature = "cli", value(alias = "text", alias = "json"))]
    Columns,
    /// Each list is a label and then the columns: 1 2 4 1 3
    Numbered,
    /// The columns continue over several lines, up to a blank line or to text
    Wrapped,
    /// Rows of symbols, or FEN
    #[cfg_attr(feature = "cli", value(alias = "fen"))]
    Grid,
    /// Squares: b4, 1:2 or (1, 2)
    #[cfg_attr(feature = "cli", value(alias = "algebraic", alias = "pairs"))]
    Squares,
    /// Rows and columns from 0: (0, 1)
    #[cfg_attr(feature = "cli", value(name = "pairs-from-0"))]
    PairsFrom0,
    /// Rows and columns from 1: (1, 2)
    #[cfg_attr(feature = "cli", value(name = "pairs-from-1"))]
    PairsFrom1,
}

impl Reading {
    /// Returns the number of the first row and column, if this reading states it.
    pub(super) fn origin(self) -> Option<u32> {
        match self {
            Self::PairsFrom0 => Some(0),
            Self::PairsFrom1 => Some(1),
            _ => None,
        }
    }
}

/// The three forms in which a board can be written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Columns,
    Grid,
    Squares,
}

impl Form {
    /// Returns whether `reading` accepts this form. Without a reading, every form is accepted.
    pub(super) fn suits(self, reading: Option<Reading>) -> bool {
        reading.is_none_or(|reading| match reading {
            Reading::Columns | Reading::Numbered | Reading::Wrapped => self == Self::Columns,
            Reading::Grid => self == Self::Grid,
            Reading::Squares | Reading::PairsFrom0 | Reading::PairsFrom1 => self == Self::Squares,
        })
    }
}
