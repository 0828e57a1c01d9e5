//! The cache of lattices in a device's tables buffer.

use std::collections::HashMap;

use super::abi::Buffer;
use crate::base::GpuProblem;
use crate::count::colour::lattice::Lattice;
use crate::gpu::Queue;

/// The offsets of one lattice's tables in the buffer.
pub(super) struct LatticeOffsets {
    /// For each size of column set, the offset of the table of the sets' parents.
    pub(super) parents: Vec<u32>,
    /// The offset of the words that locate each list's pair table, as `finish.cl` describes.
    pub(super) pair_tables: u32,
}

/// The lattices that have been copied to the device since the buffer was last full.
#[derive(Default)]
pub(super) struct Tables {
    offsets: HashMap<[u32; 4], LatticeOffsets>,
    /// The number of words that the lattices occupy.
    used: u32,
}

impl Tables {
    /// Makes sure that all of `lattices` are on the device at once, in a buffer of `capacity`
    /// words. If they do not fit beside the earlier lattices, the earlier ones are evicted.
    pub(super) fn upload<'a>(
        &mut self,
        queue: &mut dyn Queue,
        capacity: u32,
        lattices: impl Iterator<Item = &'a Lattice> + Clone,
    ) -> Result<(), GpuProblem> {
        match self.add(queue, capacity, lattices.clone()) {
            Err(GpuProblem::NoRoom) => {
                *self = Self::default();
                self.add(queue, capacity, lattices)
            }
            added => added,
        }
    }

    /// Copies to the device each of `lattices` that it does not have yet.
    fn add<'a>(
        &mut self,
        queue: &mut dyn Queue,
        capacity: u32,
        lattices: impl Iterator<Item = &'a Lattice>,
    ) -> Result<(), GpuProblem> {
        for lattice in lattices {
            if self.offsets.contains_key(&lattice.key()) {
                continue;
            }
            let (offsets, words) = encode(lattice, self.used);
            if words.len() > (capacity - self.used) as usize {
                return Err(GpuProblem::NoRoom);
            }
            queue.write(Buffer::Tables as usize, self.used as usize, &words)?;
            self.used += words.len() as u32;
            self.offsets.insert(lattice.key(), offsets);
        }
        Ok(())
    }

    /// Returns the offsets of `lattice`, which must have been in the latest call to `upload`.
    pub(super) fn get(&self, lattice: &Lattice) -> &LatticeOffsets {
        &self.offsets[&lattice.key()]
    }
}

/// Encodes `lattice` for the kernels. The offsets assume that the words are written at `start`.
fn encode(lattice: &Lattice, start: u32) -> (LatticeOffsets, Vec<u32>) {
    let mut words = Vec::new();
    let mut parents = Vec::new();
    for of_size in &lattice.by_size {
        parents.push(start + words.len() as u32);
        for parent in &of_size.parents {
            words.push(u32::from(parent.set) | u32::from(parent.column) << 16);
        }
    }
    let sets = &lattice.by_size[lattice.depth()].sets;
    let pair_tables = words.len();
    words.resize(pair_tables + sets.len(), 0);
    for (number, &set) in sets.iter().enumerate() {
        let (free, _) = lattice.completions(number as u16);
        words[pair_tables + number] = (start + words.len() as u32) << 5 | free.len() as u32;
        words.extend(free.iter().map(|&column| u32::from(column)));
        for (at, &column) in free.iter().enumerate() {
            // Each column is paired with the next half of the others, cyclically.
            for ahead in 1..=free.len() / 2 {
                let partner = free[(at + ahead) % free.len()];
                let line = lattice.line(set | 1 << column | 1 << partner);
                words.push(u32::from(line) | u32::from(column.abs_diff(partner)) << 16);
            }
        }
    }
    (LatticeOffsets { parents, pair_tables: start + pair_tables as u32 }, words)
}
