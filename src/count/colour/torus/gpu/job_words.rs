//! The contents of the job buffer.

/// The 32-bit words of the job buffer, which the kernels address by offset.
#[derive(Default)]
pub(super) struct JobWords(pub(super) Vec<u32>);

impl JobWords {
    /// Appends `words`, and returns the offset of the first. `Job::new` checks that all the offsets
    /// fit in 32 bits.
    pub(super) fn add(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        let start = self.0.len() as u32;
        self.0.extend(words);
        start
    }

    /// Appends `structs`, and returns the offset of the first.
    pub(super) fn add_structs<T: bytemuck::Pod>(&mut self, structs: &[T]) -> u32 {
        self.add(bytemuck::cast_slice(structs).iter().copied())
    }
}
