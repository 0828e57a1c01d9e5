//! A share of a count, for one machine or one job.

use std::fmt;
use std::str::FromStr;

use super::Error;

/// One of K even shares of a count, numbered from 1. It is shown as `I/K`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    index: u32,
    total: u32,
}

impl Shard {
    /// The whole of a count, `1/1`.
    pub const WHOLE: Shard = Shard { index: 1, total: 1 };
    /// The most shards that a count can be split into.
    pub(crate) const MOST: u32 = 1_000_000;

    /// Returns shard `index` of `total`.
    ///
    /// # Errors
    /// [`Error::NoSuchShard`] unless 1 ≤ `index` ≤ `total` ≤ 1,000,000.
    pub fn new(index: u32, total: u32) -> Result<Self, Error> {
        if (1..=total).contains(&index) && total <= Self::MOST {
            Ok(Self { index, total })
        } else {
            Err(Error::NoSuchShard { index, total })
        }
    }

    /// Returns the shard's number, counted from 1.
    pub fn index(self) -> u32 {
        self.index
    }

    /// Returns how many shards there are.
    pub fn total(self) -> u32 {
        self.total
    }

    /// Returns the shard of the same split whose number, counting from 0, is `position`.
    pub(crate) fn sibling(self, position: u32) -> Shard {
        debug_assert!(position < self.total);
        Shard { index: position + 1, ..self }
    }

    /// Returns every shard of the same split.
    pub(crate) fn siblings(self) -> impl Iterator<Item = Shard> {
        (0..self.total).map(move |position| self.sibling(position))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.total)
    }
}

/// Reads `I/K`.
impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |digits: &str| digits.trim().parse().ok();
        let numbers =
            text.split_once('/').and_then(|(index, total)| number(index).zip(number(total)));
        let advice = "write shard I of K as I/K, counting from 1, such as 3/64";
        let (index, total) = numbers.ok_or(Error::Unsupported(advice))?;
        Shard::new(index, total)
    }
}
