//! Records in 24 bytes each, so that 15 million of them fit in 400 MB.

use std::collections::{HashMap, TryReserveError};

use crate::base::{RunId, Symmetry};
use crate::count::Chunk;
use crate::journal::Record;

/// No plan has 2^46 chunks. The two bits above hold the symmetry.
const CHUNK_BITS: u32 = 46;
const ORIGIN_BITS: u32 = 24;
const VALUE_BITS: u32 = 56;

/// A record, or for one that does not fit, its place in a list of such. They sort by symmetry,
/// chunk and origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PackedRecord {
    /// The key, the origin and the value, packed into 128 bits, the high half first.
    bits: [u64; 2],
    /// [`PackedRecord::WIDE`] if the value is a position in [`Packer::wide`].
    cpu_micros: u32,
    wall_micros: u32,
}

impl PackedRecord {
    const WIDE: u32 = u32::MAX;

    /// A sorting key that all the records of one chunk of one count share.
    pub(super) fn key(&self) -> u64 {
        (self.joined() >> (ORIGIN_BITS + VALUE_BITS)) as u64
    }

    /// Its place in [`Packer::origins`].
    fn origin(&self) -> usize {
        (self.joined() >> VALUE_BITS) as usize % (1 << ORIGIN_BITS)
    }

    fn value(&self) -> u128 {
        self.joined() % (1 << VALUE_BITS)
    }

    fn joined(&self) -> u128 {
        u128::from(self.bits[0]) << u64::BITS | u128::from(self.bits[1])
    }
}

/// The least key of a count's records, and the least past them.
pub(super) fn keys_of(symmetry: Option<Symmetry>) -> std::ops::Range<u64> {
    let count = symmetry.map_or(0, |symmetry| 1 + symmetry as u64);
    count << CHUNK_BITS..(count + 1) << CHUNK_BITS
}

/// What many records have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Origin {
    run: RunId,
    is_audit: bool,
    source: usize,
}

/// What is needed to unpack the records that it has packed.
#[derive(Debug, Default)]
pub(super) struct Packer {
    /// Each with the number of its run.
    origins: Vec<(Origin, usize)>,
    numbers: HashMap<Origin, usize>,
    run_numbers: HashMap<RunId, usize>,
    /// The records with a field that is too large, each with its source.
    wide: Vec<(Record, usize)>,
}

impl Packer {
    /// Packs a record from the journal numbered `source`. It fails if there is no memory for a wide one.
    pub(super) fn pack(
        &mut self,
        record: Record,
        source: usize,
    ) -> Result<PackedRecord, TryReserveError> {
        let origin = Origin { run: record.run, is_audit: record.is_audit, source };
        let number = *self.numbers.entry(origin).or_insert_with(|| {
            let next = self.run_numbers.len();
            self.origins.push((origin, *self.run_numbers.entry(record.run).or_insert(next)));
            self.origins.len() - 1
        });
        let fits = number >> ORIGIN_BITS == 0
            && record.value >> VALUE_BITS == 0
            && record.cpu_micros.max(record.wall_micros) < PackedRecord::WIDE.into();
        let (value, cpu_micros) = if fits {
            (record.value, record.cpu_micros as u32)
        } else {
            self.wide.try_reserve(1)?;
            self.wide.push((record, source));
            (self.wide.len() as u128 - 1, PackedRecord::WIDE)
        };
        let key = u128::from(keys_of(record.symmetry).start + record.chunk.0);
        let bits =
            (key << ORIGIN_BITS | number.min((1 << ORIGIN_BITS) - 1) as u128) << VALUE_BITS | value;
        let bits = [(bits >> u64::BITS) as u64, bits as u64];
        Ok(PackedRecord { bits, cpu_micros, wall_micros: record.wall_micros as u32 })
    }

    /// How many runs it has packed records of.
    pub(super) fn runs(&self) -> usize {
        self.run_numbers.len()
    }

    /// The number of a record's run, counting from 0.
    pub(super) fn run_number(&self, packed: &PackedRecord) -> usize {
        match packed.cpu_micros {
            PackedRecord::WIDE => self.run_numbers[&self.unpack(packed).0.run],
            _ => self.origins[packed.origin()].1,
        }
    }

    /// The record, and the number of its journal.
    pub(super) fn unpack(&self, packed: &PackedRecord) -> (Record, usize) {
        let value = packed.value();
        if packed.cpu_micros == PackedRecord::WIDE {
            return self.wide[value as usize];
        }
        let (Origin { run, is_audit, source }, _) = self.origins[packed.origin()];
        let record = Record {
            symmetry: ((packed.key() >> CHUNK_BITS) as usize)
                .checked_sub(1)
                .map(|at| Symmetry::ALL[at]),
            chunk: Chunk(packed.key() % (1 << CHUNK_BITS)),
            value,
            cpu_micros: packed.cpu_micros.into(),
            wall_micros: packed.wall_micros.into(),
            run,
            is_audit,
        };
        (record, source)
    }
}
