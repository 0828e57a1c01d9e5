//! The lattices that a device has in its buffer `tables`.

use std::collections::HashMap;

use super::abi::Buffer;
use crate::base::GpuProblem;
use crate::count::colour::lattice::Lattice;
use crate::gpu::Queue;

/// Where one lattice is.
pub(super) struct Placed {
    /// For each size of set, where the sets' parents are.
    pub(super) parents: Vec<u32>,
    /// Where the words are that point to each ending.
    pub(super) endings: u32,
}

/// Those that have been copied since the buffer was last full.
#[derive(Default)]
pub(super) struct Tables {
    placed: HashMap<[u32; 4], Placed>,
    /// The words that they take.
    used: u32,
}

impl Tables {
    /// Makes sure that the device has all of `lattices` at once, in a buffer of so many words.
    pub(super) fn supply<'a>(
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

    fn add<'a>(
        &mut self,
        queue: &mut dyn Queue,
        capacity: u32,
        lattices: impl Iterator<Item = &'a Lattice>,
    ) -> Result<(), GpuProblem> {
        for lattice in lattices {
            if self.placed.contains_key(&lattice.key()) {
                continue;
            }
            let (placed, words) = encode(lattice, self.used);
            if words.len() > (capacity - self.used) as usize {
                return Err(GpuProblem::NoRoom);
            }
            queue.write(Buffer::Tables as usize, self.used as usize, &words)?;
            self.used += words.len() as u32;
            self.placed.insert(lattice.key(), placed);
        }
        Ok(())
    }

    /// Where a lattice is that has just been supplied.
    pub(super) fn get(&self, lattice: &Lattice) -> &Placed {
        &self.placed[&lattice.key()]
    }
}

/// A lattice as the kernels read it, if it is written from the word `start` on.
pub(super) fn encode(lattice: &Lattice, start: u32) -> (Placed, Vec<u32>) {
    let mut words = Vec::new();
    let mut parents = Vec::new();
    for rank in &lattice.by_size {
        parents.push(start + words.len() as u32);
        words.extend(
            rank.parents
                .iter()
                .map(|parent| u32::from(parent.set) | u32::from(parent.column) << 16),
        );
    }
    let sets = &lattice.by_size[lattice.depth()].sets;
    let endings = words.len();
    words.resize(endings + sets.len(), 0);
    for (number, &set) in sets.iter().enumerate() {
        let (free, _) = lattice.ending(number as u16);
        words[endings + number] = (start + words.len() as u32) << 5 | free.len() as u32;
        words.extend(free.iter().map(|&column| u32::from(column)));
        for (at, &column) in free.iter().enumerate() {
            let partners = (1..=free.len() / 2).map(|ahead| free[(at + ahead) % free.len()]);
            words.extend(partners.map(|partner| {
                u32::from(lattice.line(set | 1 << column | 1 << partner))
                    | u32::from(column.abs_diff(partner)) << 16
            }));
        }
    }
    (Placed { parents, endings: start + endings as u32 }, words)
}
