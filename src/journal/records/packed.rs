//! Packs records into 24 bytes each, so that 15 million of them fit in 400 MB.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, TryReserveError};

use crate::base::{RunId, Symmetry};
use crate::count::Chunk;
use crate::journal::line::Record;

/// The bits of a key that hold the chunk's number. No plan has 2^46 chunks. The two bits above
/// these hold the symmetry.
const CHUNK_BITS: u32 = 46;
/// The bits that hold the number of the record's [`Origin`].
const ORIGIN_BITS: u32 = 24;
/// The bits that hold the record's value.
const VALUE_BITS: u32 = 56;

/// A record in compact form. Packed records sort by symmetry, then chunk, then origin.
///
/// A record with a field that does not fit is *wide*. It is kept whole in [`Packer::wide`], and its
/// packed form has its position there in place of the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PackedRecord {
    /// The key, the origin and the value, from the highest bits down. The high half comes first.
    /// Two `u64`s need less alignment than a `u128`, which would pad the record to 32 bytes.
    bits: [u64; 2],
    /// The record's CPU time, or [`PackedRecord::WIDE`] if the record is wide.
    cpu_micros: u32,
    wall_micros: u32,
}

impl PackedRecord {
    const WIDE: u32 = u32::MAX;

    /// Returns the sorting key that all the records of one chunk of one count share.
    pub(super) fn key(&self) -> u64 {
        (self.joined() >> (ORIGIN_BITS + VALUE_BITS)) as u64
    }

    /// Returns the position of the record's origin in [`Packer::origins`].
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

/// Returns the range of the keys of the count with this `symmetry`.
pub(super) fn keys_of(symmetry: Option<Symmetry>) -> std::ops::Range<u64> {
    let count = symmetry.map_or(0, |symmetry| 1 + symmetry as u64);
    count << CHUNK_BITS..(count + 1) << CHUNK_BITS
}

/// The fields that many records share, and which are therefore stored only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Origin {
    run: RunId,
    is_audit: bool,
    source: usize,
}

/// The tables that packed records refer to.
#[derive(Debug, Default)]
pub(super) struct Packer {
    /// Each origin, with the number of its run.
    origins: Vec<(Origin, usize)>,
    /// The position of each origin in `origins`.
    origin_numbers: HashMap<Origin, usize>,
    /// The number of each run, counting from 0 in the order of first appearance.
    run_numbers: HashMap<RunId, usize>,
    /// The wide records, each with the number of its source.
    wide: Vec<(Record, usize)>,
}

impl Packer {
    /// Packs a record from the file numbered `source`. It fails if the record is wide and there is
    /// no memory to keep it.
    pub(super) fn pack(
        &mut self,
        record: Record,
        source: usize,
    ) -> Result<PackedRecord, TryReserveError> {
        let origin = Origin { run: record.run, is_audit: record.is_audit, source };
        let number = self.origin_number(origin);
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
        let origin = number.min((1 << ORIGIN_BITS) - 1) as u128;
        let bits = (key << ORIGIN_BITS | origin) << VALUE_BITS | value;
        let bits = [(bits >> u64::BITS) as u64, bits as u64];
        Ok(PackedRecord { bits, cpu_micros, wall_micros: record.wall_micros as u32 })
    }

    /// Returns the position of `origin` in `origins`, and first adds it if it is new.
    fn origin_number(&mut self, origin: Origin) -> usize {
        match self.origin_numbers.entry(origin) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let next = self.run_numbers.len();
                let run_number = *self.run_numbers.entry(origin.run).or_insert(next);
                self.origins.push((origin, run_number));
                *new.insert(self.origins.len() - 1)
            }
        }
    }

    /// Counts the runs whose records have been packed.
    pub(super) fn run_count(&self) -> usize {
        self.run_numbers.len()
    }

    /// Returns the number of a record's run, which is below [`Packer::run_count`].
    pub(super) fn run_number(&self, packed: &PackedRecord) -> usize {
        match packed.cpu_micros {
            PackedRecord::WIDE => self.run_numbers[&self.unpack(packed).run],
            _ => self.origins[packed.origin()].1,
        }
    }

    /// Unpacks a record.
    pub(super) fn unpack(&self, packed: &PackedRecord) -> Record {
        self.unpack_with_source(packed).0
    }

    /// Unpacks a record, and also returns the number of the file that it came from.
    pub(super) fn unpack_with_source(&self, packed: &PackedRecord) -> (Record, usize) {
        let value = packed.value();
        if packed.cpu_micros == PackedRecord::WIDE {
            return self.wide[value as usize];
        }
        let (Origin { run, is_audit, source }, _) = self.origins[packed.origin()];
        let count = (packed.key() >> CHUNK_BITS) as usize;
        let record = Record {
            symmetry: count.checked_sub(1).map(|at| Symmetry::ALL[at]),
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
