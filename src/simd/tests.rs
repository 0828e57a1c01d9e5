use std::array::from_fn;

use proptest::prelude::*;

use super::backend::Integer;
use super::*;
use crate::testing::seeded;

/// Inputs on which every operation of a back end is compared with its scalar definition.
#[derive(Clone, Copy)]
struct Operands {
    /// The contents of three of the widest registers.
    registers: [[u64; WIDEST_U64S]; 3],
    mask: u32,
    /// A bit shift, below 64.
    bits: u32,
}

impl Kernel for Operands {
    type Output = ();

    fn run<B: Backend>(self, backend: B) {
        let vectors = self.registers.map(|register| backend.load(&register));
        self.check_u64_operations(backend, vectors);
        self.check_u32_operations(backend, vectors);
        check_u16_operations(backend, vectors);
        check_byte_operations(backend, vectors);
        self.check_gathers_and_transposition(backend);
        self.check_list_operations(backend, vectors);
    }
}

/// Returns the elements of `vector`.
fn elements<T: Integer + Default, V: Vector>(vector: V) -> Vec<T> {
    let mut elements = vec![T::default(); size_of::<V>() / size_of::<T>()];
    vector.store(&mut elements);
    elements
}

/// Asserts that element number `i` of `vector` is `expected(i)`, for every `i`.
#[track_caller]
fn assert_elements<T>(vector: impl Vector, expected: &dyn Fn(usize) -> T)
where
    T: Integer + Default + PartialEq + std::fmt::Debug,
{
    let found: Vec<T> = elements(vector);
    assert_eq!(found, (0..found.len()).map(expected).collect::<Vec<T>>());
}

/// Returns the mask of the first `len` elements that pass `test`.
fn mask_of(len: usize, test: &dyn Fn(usize) -> bool) -> u32 {
    (0..len).map(|i| u32::from(test(i)) << i).sum()
}

/// Returns the items of `all` that `mask` selects.
fn selected<T: Copy>(all: &[T], mask: u32) -> Vec<T> {
    (0..all.len()).filter(|i| mask >> i & 1 == 1).map(|i| all[i]).collect()
}

impl Operands {
    fn check_u64_operations<B: Backend>(self, backend: B, [x, y, z]: [B::Vector; 3]) {
        let [a, b, c] = self.registers;
        assert_elements(backend.splat_u64(a[0]), &|_| a[0]);
        assert_elements(x & y | x ^ z, &|i| a[i] & b[i] | a[i] ^ c[i]);
        assert_elements(x.and_not(y), &|i| a[i] & !b[i]);
        assert_elements(x.shl_u64(self.bits), &|i| a[i] << self.bits);
        assert_elements(x.shr_u64(self.bits), &|i| a[i] >> self.bits);
        assert_elements(x.add_u64(y), &|i| a[i].wrapping_add(b[i]));
        assert_elements(x.sub_u64(y), &|i| a[i].wrapping_sub(b[i]));
        assert_eq!(x.zero_mask_u64(), mask_of(B::U64S, &|i| a[i] == 0));
        let mask = self.mask % (1 << B::U64S);
        assert!(elements(x.compress_u64(mask)).starts_with(&selected(&a, mask)));
    }

    fn check_u32_operations<B: Backend>(self, backend: B, [x, y, _]: [B::Vector; 3]) {
        let [a, b]: [Vec<u32>; 2] = [x, y].map(elements);
        assert_elements(backend.splat(self.mask), &|_| self.mask);
        assert_elements(x.shl_u32(), &|i| a[i] << 1);
        assert_elements(x.shr_u32(), &|i| a[i] >> 1);
        assert_elements(x.add_u32(y), &|i| a[i].wrapping_add(b[i]));
        assert_elements(x.sub_u32(y), &|i| a[i].wrapping_sub(b[i]));
        assert_eq!(x.zero_mask_u32(), mask_of(B::U32S, &|i| a[i] == 0));
        assert_eq!(Vector::nonzero_mask_u32([x, y]), mask_of(B::U32S, &|i| a[i] != 0 && b[i] != 0));
        let mask = self.mask % (1 << B::U32S);
        assert!(elements(x.compress_u32(mask)).starts_with(&selected(&a, mask)));
    }

    fn check_gathers_and_transposition<B: Backend>(self, backend: B) {
        let [a, _, c] = self.registers;
        // SAFETY: Each address is that of a slice of two `u64`, which has 16 bytes.
        let gathered = unsafe { backend.gather_lanes128(|lane128| a[5 - lane128..][..2].as_ptr()) };
        assert_elements(gathered, &|i| a[5 - i / 2 + i % 2]);
        // SAFETY: The address is that of a slice of two `u64`, which has 16 bytes.
        let repeated = unsafe { backend.splat_lane128(a[3..5].as_ptr().cast()) };
        assert_elements(repeated, &|i| a[3 + i % 2]);

        let blocks: [[u32; 8]; 2] =
            from_fn(|block| from_fn(|i| (c[4 * block + i / 2] >> (i % 2 * 32)) as u32));
        let transposed =
            blocks.map(|block| from_fn(|bit| mask_of(8, &|i| block[i] >> bit & 1 == 1) as u8));
        assert_eq!(backend.transpose([&blocks[0], &blocks[1]]), transposed);
    }

    /// Checks `add_where_free` and `fill_ones`. The targets start at element 1, so that they are not
    /// aligned to a vector.
    fn check_list_operations<B: Backend>(self, backend: B, [x, y, z]: [B::Vector; 3]) {
        let lists = [[x, y], [z, x]];
        let sources: [Vec<u32>; 2] = lists.map(|list| list.map(elements).concat());
        let bits = [1 << (self.bits % 32), self.mask & 0x11];
        let is_free = |&i: &usize| sources[0][i] & bits[0] | sources[1][i] & bits[1] == 0;
        let free: Vec<usize> = (0..2 * B::U32S).filter(is_free).collect();

        let mut outputs = [[7u32; 1 + 2 * WIDEST / 4]; 2];
        let targets = outputs.each_mut().map(|output| output[1..].as_mut_ptr());
        let bit_vectors = bits.map(|value| backend.splat(value));
        // SAFETY: Two of the widest vectors follow each target.
        let kept = unsafe { backend.add_where_free(lists, bit_vectors, targets) };
        assert_eq!(kept, free.len());
        for list in 0..2 {
            let expected: Vec<u32> = free.iter().map(|&i| sources[list][i] | bits[list]).collect();
            assert!(outputs[list][1..].starts_with(&expected));
        }

        let len = self.bits as usize % (2 * B::U32S);
        let mut expected = outputs;
        for output in &mut expected {
            output[1..=len].fill(u32::MAX);
        }
        let targets = outputs.each_mut().map(|output| output[1..].as_mut_ptr());
        // SAFETY: Two of the widest vectors follow each target.
        unsafe { backend.fill_ones(targets, len) };
        assert_eq!(outputs, expected);
    }
}

fn check_u16_operations<B: Backend>(backend: B, [x, y, z]: [B::Vector; 3]) {
    let [a, b, c]: [Vec<u16>; 3] = [x, y, z].map(elements);
    assert_elements(x.add_u16(y), &|i| a[i].saturating_add(b[i]));
    assert_elements(x.multiply_u16(y), &|i| a[i].wrapping_mul(b[i]));
    for half in 0..2 {
        assert_elements(x.zip_u16(y)[half], &|i| [&a, &b][i % 2][i / 8 * 8 + 4 * half + i % 8 / 2]);
    }
    let low_15_bits = backend.splat(0x7fff_7fff);
    let product = |i: usize| u32::from(b[i] & 0x7fff) * u32::from(c[i] & 0x7fff);
    let dot = (y & low_15_bits).dot_u16(z & low_15_bits);
    assert_elements(dot, &|i| product(2 * i) + product(2 * i + 1));
}

fn check_byte_operations<B: Backend>(backend: B, [x, y, z]: [B::Vector; 3]) {
    let [a, b, c]: [Vec<u8>; 3] = [x, y, z].map(elements);
    let [low_x, low_y] = [x, y].map(|vector| vector & backend.splat(0x0f0f_0f0f));
    assert_elements(x.popcount_bytes(), &|i| a[i].count_ones() as u8);
    assert_elements(low_x.popcount_nibbles(), &|i| (a[i] % 16).count_ones() as u8);
    assert_elements(low_x.add_bytes(low_y), &|i| a[i] % 16 + b[i] % 16);
    assert_elements(backend.alternate_nibbles(x), &|i| a[i] >> (i / LANE128_BYTES % 2 * 4) & 15);
    for half in 0..2 {
        assert_elements(x.split_bytes()[half], &|i| u16::from(a[2 * i + half]));
        let zipped = |i: usize| [&a, &b][i % 2][i / 16 * 16 + 8 * half + i % 16 / 2];
        assert_elements(x.zip_bytes(y)[half], &zipped);
    }

    let product = |i: usize| u16::from(a[i] * (b[i] & 1));
    let factors = y & backend.splat(0x0101_0101);
    assert_elements(x.dot_bytes(factors), &|i| product(2 * i) + product(2 * i + 1));

    let indices: Vec<u8> =
        b.iter().map(|&byte| if byte < NO_BYTE { byte % 16 } else { byte }).collect();
    let shuffled = |i: usize| match indices[i] {
        NO_BYTE.. => 0,
        index => a[i / LANE128_BYTES * LANE128_BYTES + usize::from(index)],
    };
    assert_elements(x.shuffle_bytes(backend.load(&indices)), &shuffled);

    if B::HAS_BYTE_PERMUTE {
        let table = [a, c].concat();
        assert_eq!(table.len(), 128);
        let entry = |i: usize, len: usize| table[usize::from(b[i]) % len];
        // SAFETY: The table has 128 bytes, which is the most that any of these calls reads.
        unsafe {
            assert_elements(backend.permute_bytes::<32>(table.as_ptr(), y), &|i| entry(i, 32));
            assert_elements(backend.permute_bytes::<64>(table.as_ptr(), y), &|i| entry(i, 64));
            assert_elements(backend.permute_bytes::<128>(table.as_ptr(), y), &|i| entry(i, 128));
        }
    }
}

/// Generates `u64` values whose halves are often zero, all ones or only the sign bit.
fn edge_case_u64() -> impl Strategy<Value = u64> {
    let half =
        || prop_oneof![3 => Just(0), 1 => Just(u32::MAX), 1 => Just(1 << 31), 3 => any::<u32>()];
    (half(), half()).prop_map(|(high, low)| u64::from(high) << 32 | u64::from(low))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_operation_matches_its_scalar_definition(
        values in prop::collection::vec(edge_case_u64(), 3 * WIDEST_U64S),
        mask: u32,
        bits in 0..64u32,
    ) {
        let registers = from_fn(|i| from_fn(|j| values[WIDEST_U64S * i + j]));
        for instruction_set in InstructionSet::for_tests() {
            instruction_set.dispatch(Operands { registers, mask, bits });
        }
    }
}

#[test]
fn release_builds_and_the_unrolled_feature_make_lengths_constant() {
    let length: usize = 2;
    let (value, size) = with_known!(length in [1 2 3] => (length.get(), size_of_val(&length)));
    assert_eq!(value, 2);
    let is_constant = size == 0;
    assert_eq!(is_constant, cfg!(feature = "unrolled") || !cfg!(debug_assertions));
}

/// Emulated runs set `QUEENS_EXPECT_SIMD`, so that an instruction set cannot silently go untested.
#[test]
fn the_instruction_sets_of_this_cpu_are_detected() {
    let available = Simd::available();
    let names: Vec<String> = available.iter().map(Simd::to_string).collect();
    println!("instruction sets under test: {}", names.join(" "));
    println!("back ends under test: {:?}", InstructionSet::available());
    if let Ok(expected) = std::env::var("QUEENS_EXPECT_SIMD") {
        assert_eq!(names.join(" "), expected);
    }
    assert_eq!(available.last(), Some(&Simd::Portable));
    assert_eq!(InstructionSet::select(Simd::Auto).unwrap().simd(), available[0]);
    for simd in [Simd::Avx512, Simd::Avx2, Simd::Neon, Simd::Portable] {
        assert_eq!(
            InstructionSet::select(simd).ok().map(InstructionSet::simd),
            available.contains(&simd).then_some(simd)
        );
    }
}
