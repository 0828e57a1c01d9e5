//! The contents of a slab's buffer `plan`.

/// Words that the kernels find by their positions.
#[derive(Default)]
pub(super) struct PlanWords(pub(super) Vec<u32>);

impl PlanWords {
    /// Appends `words`, and gives the position of the first. A job checks that all of its positions fit.
    pub(super) fn add(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        let start = self.0.len() as u32;
        self.0.extend(words);
        start
    }

    /// Appends `structs`, and gives the position of the first.
    pub(super) fn add_structs<T: bytemuck::Pod>(&mut self, structs: &[T]) -> u32 {
        self.add(bytemuck::cast_slice(structs).iter().copied())
    }
}
