use std::array::from_fn;

use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

/// Holds every operation to its scalar meaning.
struct Operations([[u64; 8]; 3], u32, u32);

impl Kernel for Operations {
    type Output = ();

    fn run<B: Backend>(self, backend: B) {
        let Self([a, b, c], selection, bits) = self;
        let words = |vector: B::Vector| {
            let mut words = vec![0u64; B::WORDS];
            vector.store(&mut words);
            words
        };
        let ints = |vector: B::Vector| {
            let mut ints = vec![0u32; B::INTS];
            vector.store(&mut ints);
            ints
        };
        let each_word = |word: &dyn Fn(usize) -> u64| (0..B::WORDS).map(word).collect::<Vec<_>>();
        let each_lane = |int: &dyn Fn(usize) -> u32| (0..B::INTS).map(int).collect::<Vec<_>>();
        let selected = |len: usize, test: &dyn Fn(usize) -> bool| {
            (0..len).map(|i| u32::from(test(i)) << i).sum::<u32>()
        };
        let [x, y, z] = [a, b, c].map(|words| backend.load(&words));
        let (p, q) = (ints(x), ints(y));

        assert_eq!(words(backend.splat(a[0])), each_word(&|_| a[0]));
        assert_eq!(ints(backend.splat_ints(selection)), each_lane(&|_| selection));
        assert_eq!(words(x & y | x ^ z), each_word(&|i| a[i] & b[i] | a[i] ^ c[i]));
        assert_eq!(words(x.and_not(y)), each_word(&|i| a[i] & !b[i]));
        assert_eq!(words(x.shl_words(bits)), each_word(&|i| a[i] << bits));
        assert_eq!(words(x.shr_words(bits)), each_word(&|i| a[i] >> bits));
        assert_eq!(words(x.sub_words(y)), each_word(&|i| a[i].wrapping_sub(b[i])));
        assert_eq!(x.zero_words(), selected(B::WORDS, &|i| a[i] == 0));
        assert_eq!(x.is_zero(), a[..B::WORDS].iter().all(|&word| word == 0));
        assert!(backend.splat(0).is_zero());
        assert_eq!(ints(x.shl_ints()), each_lane(&|i| p[i] << 1));
        assert_eq!(ints(x.shr_ints()), each_lane(&|i| p[i] >> 1));
        assert_eq!(ints(x.sub_ints(y)), each_lane(&|i| p[i].wrapping_sub(q[i])));
        assert_eq!(Vector::nonzero_ints([x, y]), selected(B::INTS, &|i| p[i] != 0 && q[i] != 0));

        let (sum, carry) = x.full_add(y, z);
        assert_eq!(words(sum), each_word(&|i| a[i] ^ b[i] ^ c[i]));
        assert_eq!(words(carry), each_word(&|i| a[i] & b[i] | a[i] & c[i] | b[i] & c[i]));

        let bytes = |vector: B::Vector| {
            let mut bytes = vec![0u8; B::BYTES];
            vector.store(&mut bytes);
            bytes
        };
        let shorts = |vector: B::Vector| {
            let mut shorts = vec![0u16; B::BYTES / 2];
            vector.store(&mut shorts);
            shorts
        };
        let each_byte = |byte: &dyn Fn(usize) -> u8| (0..B::BYTES).map(byte).collect::<Vec<_>>();
        let each_short =
            |short: &dyn Fn(usize) -> u16| (0..B::BYTES / 2).map(short).collect::<Vec<_>>();
        let (f, g) = (bytes(x), bytes(y));
        let [low_x, low_y] = [x, y].map(|vector| vector & backend.splat(0x0f0f_0f0f_0f0f_0f0f));
        assert_eq!(bytes(x.count_bits()), each_byte(&|i| f[i].count_ones() as u8));
        assert_eq!(bytes(low_x.count_low_bits()), each_byte(&|i| (f[i] % 16).count_ones() as u8));
        assert_eq!(bytes(low_x.add_bytes(low_y)), each_byte(&|i| f[i] % 16 + g[i] % 16));
        for half in 0..2 {
            assert_eq!(shorts(x.split_bytes()[half]), each_short(&|i| f[2 * i + half].into()));
            let zipped = |i: usize| [&f, &g][i % 2][i / 16 * 16 + 8 * half + i % 16 / 2];
            assert_eq!(bytes(x.zip_bytes(y)[half]), each_byte(&zipped));
        }
        let places = each_byte(&|i| bytes(y)[i] & if bytes(y)[i] < NO_BYTE { 15 } else { 255 });
        let shuffled = |i: usize| match places[i] {
            NO_BYTE.. => 0,
            place => bytes(x)[i / PIECE * PIECE + usize::from(place)],
        };
        assert_eq!(bytes(x.shuffle_bytes(backend.load(&places))), each_byte(&shuffled));
        assert_eq!(
            shorts(x.add_shorts(y)),
            each_short(&|i| shorts(x)[i].saturating_add(shorts(y)[i]))
        );
        let [small_y, small_z] = [y, z].map(|vector| vector & backend.splat_ints(0x7fff_7fff));
        let product = |i: usize| u32::from(shorts(small_y)[i]) * u32::from(shorts(small_z)[i]);
        let sum = |i: usize| p[i].wrapping_add(product(2 * i) + product(2 * i + 1));
        assert_eq!(ints(x.add_products(small_y, small_z)), each_lane(&sum));
        // SAFETY: two words follow each of these.
        let pieces = unsafe { backend.read_pieces(|piece| a[5 - piece..].as_ptr()) };
        assert_eq!(words(pieces), each_word(&|i| a[5 - i / 2 + i % 2]));

        let strip = Strip(from_fn(|i| (c[i / 4] >> (i % 4 * 16)) as u16));
        let source =
            |i: usize| (selection >> i & 1 == 1).then_some((b[0] >> (4 * i)) as usize % 16);
        assert_eq!(
            backend.shuffle(&strip, &Shuffle::new(source)).0,
            from_fn(|i| source(i).map_or(0, |from| strip.0[from]))
        );

        let kept = |len: usize| (0..len).filter(move |i| selection >> i & 1 == 1);
        assert!(
            words(x.keep_words(selection % (1 << B::WORDS)))
                .starts_with(&kept(B::WORDS).map(|i| a[i]).collect::<Vec<_>>())
        );
        assert!(
            ints(x.keep_ints(selection % (1 << B::INTS)))
                .starts_with(&kept(B::INTS).map(|i| p[i]).collect::<Vec<_>>())
        );
    }
}

struct Transpose(Vec<u64>);

impl Kernel for Transpose {
    type Output = Planes;

    fn run<B: Backend>(self, backend: B) -> Planes {
        let mut planes = Planes::ZERO;
        for (word, staged) in self.0.chunks(64).enumerate() {
            planes.stage(word, staged.iter().copied());
        }
        planes.transpose(backend);
        planes
    }
}

/// Words whose ints are often zero, one bit or all ones.
fn word() -> impl Strategy<Value = u64> {
    let int =
        || prop_oneof![3 => Just(0), 1 => Just(u32::MAX), 1 => Just(1 << 31), 3 => any::<u32>()];
    (int(), int()).prop_map(|(high, low)| u64::from(high) << 32 | u64::from(low))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_operation_has_its_scalar_meaning(words in prop::collection::vec(word(), 24), selection: u32, bits in 0..64u32) {
        for path in VectorPath::for_tests() {
            path.dispatch(Operations(from_fn(|i| from_fn(|j| words[8 * i + j])), selection, bits));
        }
    }
}

#[test]
fn a_transpose_moves_every_bit_to_its_place() {
    let staged: Vec<u64> =
        (1..=512u64).map(|i| i.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
    for path in VectorPath::for_tests() {
        let planes = path.dispatch(Transpose(staged.clone()));
        for (position, word) in staged.iter().enumerate() {
            assert!(
                (0..64)
                    .all(|bit| planes.0[bit].0[position / 64] >> (position % 64) & 1
                        == word >> bit & 1),
                "{path:?}"
            );
        }
    }
}

/// Emulated runs set `QUEENS_EXPECT_SIMD`, so that a path cannot go untested in silence.
#[test]
fn the_paths_are_those_of_this_cpu() {
    let paths = Simd::available();
    let names: Vec<String> = paths.iter().map(Simd::to_string).collect();
    println!("vector paths under test: {}", names.join(" "));
    println!("at these levels: {:?}", VectorPath::available());
    if let Ok(expected) = std::env::var("QUEENS_EXPECT_SIMD") {
        assert_eq!(names.join(" "), expected);
    }
    assert_eq!(paths.last(), Some(&Simd::Portable));
    assert_eq!(VectorPath::select(Simd::Auto).unwrap().simd(), paths[0]);
    for simd in [Simd::Avx512, Simd::Avx2, Simd::Neon, Simd::Portable] {
        assert_eq!(
            VectorPath::select(simd).ok().map(VectorPath::simd),
            paths.contains(&simd).then_some(simd)
        );
    }
}
