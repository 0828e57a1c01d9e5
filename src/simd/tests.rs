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
            let mut words = vec![0u64; B::U64S];
            vector.store(&mut words);
            words
        };
        let ints = |vector: B::Vector| {
            let mut ints = vec![0u32; B::U32S];
            vector.store(&mut ints);
            ints
        };
        let each_word = |word: &dyn Fn(usize) -> u64| (0..B::U64S).map(word).collect::<Vec<_>>();
        let each_lane = |int: &dyn Fn(usize) -> u32| (0..B::U32S).map(int).collect::<Vec<_>>();
        let selected = |len: usize, test: &dyn Fn(usize) -> bool| {
            (0..len).map(|i| u32::from(test(i)) << i).sum::<u32>()
        };
        let [x, y, z] = [a, b, c].map(|words| backend.load(&words));
        let (p, q) = (ints(x), ints(y));

        assert_eq!(words(backend.splat_u64(a[0])), each_word(&|_| a[0]));
        assert_eq!(ints(backend.splat(selection)), each_lane(&|_| selection));
        assert_eq!(words(x & y | x ^ z), each_word(&|i| a[i] & b[i] | a[i] ^ c[i]));
        assert_eq!(words(x.and_not(y)), each_word(&|i| a[i] & !b[i]));
        assert_eq!(words(x.shl_u64(bits)), each_word(&|i| a[i] << bits));
        assert_eq!(words(x.shr_u64(bits)), each_word(&|i| a[i] >> bits));
        assert_eq!(words(x.sub_u64(y)), each_word(&|i| a[i].wrapping_sub(b[i])));
        assert_eq!(x.zero_mask_u64(), selected(B::U64S, &|i| a[i] == 0));
        assert_eq!(words(x.add_u64(y)), each_word(&|i| a[i].wrapping_add(b[i])));
        assert_eq!(ints(x.add_u32(y)), each_lane(&|i| p[i].wrapping_add(q[i])));
        assert_eq!(x.zero_mask_u32(), selected(B::U32S, &|i| p[i] == 0));
        assert_eq!(ints(x.shl_u32()), each_lane(&|i| p[i] << 1));
        assert_eq!(ints(x.shr_u32()), each_lane(&|i| p[i] >> 1));
        assert_eq!(ints(x.sub_u32(y)), each_lane(&|i| p[i].wrapping_sub(q[i])));
        assert_eq!(
            Vector::nonzero_mask_u32([x, y]),
            selected(B::U32S, &|i| p[i] != 0 && q[i] != 0)
        );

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
        let [low_x, low_y] = [x, y].map(|vector| vector & backend.splat(0x0f0f_0f0f));
        assert_eq!(bytes(x.popcount_bytes()), each_byte(&|i| f[i].count_ones() as u8));
        assert_eq!(bytes(low_x.popcount_nibbles()), each_byte(&|i| (f[i] % 16).count_ones() as u8));
        assert_eq!(bytes(low_x.add_bytes(low_y)), each_byte(&|i| f[i] % 16 + g[i] % 16));
        for half in 0..2 {
            assert_eq!(shorts(x.split_bytes()[half]), each_short(&|i| f[2 * i + half].into()));
            let zipped = |i: usize| [&f, &g][i % 2][i / 16 * 16 + 8 * half + i % 16 / 2];
            assert_eq!(bytes(x.zip_bytes(y)[half]), each_byte(&zipped));
            let zipped = |i: usize| shorts([x, y][i % 2])[i / 8 * 8 + 4 * half + i % 8 / 2];
            assert_eq!(shorts(x.zip_u16(y)[half]), each_short(&zipped));
        }
        let places = each_byte(&|i| bytes(y)[i] & if bytes(y)[i] < NO_BYTE { 15 } else { 255 });
        let shuffled = |i: usize| match places[i] {
            NO_BYTE.. => 0,
            place => bytes(x)[i / LANE128_BYTES * LANE128_BYTES + usize::from(place)],
        };
        assert_eq!(bytes(x.shuffle_bytes(backend.load(&places))), each_byte(&shuffled));
        assert_eq!(
            shorts(x.add_u16(y)),
            each_short(&|i| shorts(x)[i].saturating_add(shorts(y)[i]))
        );
        let [small_y, small_z] = [y, z].map(|vector| vector & backend.splat(0x7fff_7fff));
        let product = |i: usize| u32::from(shorts(small_y)[i]) * u32::from(shorts(small_z)[i]);
        assert_eq!(
            ints(small_y.dot_u16(small_z)),
            each_lane(&|i| product(2 * i) + product(2 * i + 1))
        );
        assert_eq!(
            shorts(x.multiply_u16(y)),
            each_short(&|i| shorts(x)[i].wrapping_mul(shorts(y)[i]))
        );
        let wanted = |i: usize| u16::from(f[i] * (g[i] & 1));
        let ones = y & backend.splat(0x0101_0101);
        assert_eq!(shorts(x.dot_bytes(ones)), each_short(&|i| wanted(2 * i) + wanted(2 * i + 1)));
        assert_eq!(
            bytes(backend.alternate_nibbles(x)),
            each_byte(&|i| f[i] >> (i / LANE128_BYTES % 2 * 4) & 15)
        );
        // SAFETY: two words follow each of these.
        let (lanes128, lane128) = unsafe {
            (
                backend.gather_lanes128(|lane128| a[5 - lane128..].as_ptr()),
                backend.splat_lane128(a[3..].as_ptr().cast()),
            )
        };
        assert_eq!(words(lanes128), each_word(&|i| a[5 - i / 2 + i % 2]));
        assert_eq!(words(lane128), each_word(&|i| a[3 + i % 2]));

        let runs: [[u32; 8]; 2] =
            from_fn(|run| from_fn(|i| (c[4 * run + i / 2] >> (i % 2 * 32)) as u32));
        let column = |run: usize, bit: usize| {
            (0..8).map(|i| (runs[run][i] >> bit & 1) << i).sum::<u32>() as u8
        };
        assert_eq!(
            backend.transpose([&runs[0], &runs[1]]),
            from_fn(|run| from_fn(|bit| column(run, bit)))
        );

        let (wanted, mut lists) = ([1 << (bits % 32), selection & 0x11], [[7u32; 33]; 2]);
        let held = [[ints(x), ints(y)].concat(), [ints(z), ints(x)].concat()];
        let is_free = |&i: &usize| held[0][i] & wanted[0] | held[1][i] & wanted[1] == 0;
        let free: Vec<usize> = (0..2 * B::U32S).filter(is_free).collect();
        let targets = lists.each_mut().map(|list| list[1..].as_mut_ptr());
        let queen = wanted.map(|int| backend.splat(int));
        // SAFETY: two vectors follow each target.
        assert_eq!(unsafe { backend.add_where_free([[x, y], [z, x]], queen, targets) }, free.len());
        let (mut filled, ones) = (lists, bits as usize % (2 * B::U32S));
        // SAFETY: two vectors follow each target.
        unsafe { backend.fill_ones(filled.each_mut().map(|list| list[1..].as_mut_ptr()), ones) };
        for way in 0..2 {
            let added: Vec<u32> = free.iter().map(|&i| held[way][i] | wanted[way]).collect();
            assert!(lists[way][1..].starts_with(&added));
            lists[way][1..=ones].fill(u32::MAX);
        }
        assert_eq!(filled, lists);
        if B::HAS_BYTE_PERMUTE {
            let all = [bytes(x), bytes(z)].concat();
            let picked = |len: usize| each_byte(&|i| all[usize::from(g[i]) % len]);
            // SAFETY: it has 128 bytes.
            unsafe {
                assert_eq!(bytes(backend.permute_bytes::<32>(all.as_ptr(), y)), picked(32));
                assert_eq!(bytes(backend.permute_bytes::<64>(all.as_ptr(), y)), picked(64));
                assert_eq!(bytes(backend.permute_bytes::<128>(all.as_ptr(), y)), picked(128));
            }
        }

        let kept = |len: usize| (0..len).filter(move |i| selection >> i & 1 == 1);
        assert!(
            words(x.compress_u64(selection % (1 << B::U64S)))
                .starts_with(&kept(B::U64S).map(|i| a[i]).collect::<Vec<_>>())
        );
        assert!(
            ints(x.compress_u32(selection % (1 << B::U32S)))
                .starts_with(&kept(B::U32S).map(|i| p[i]).collect::<Vec<_>>())
        );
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
        for path in InstructionSet::for_tests() {
            path.dispatch(Operations(from_fn(|i| from_fn(|j| words[8 * i + j])), selection, bits));
        }
    }
}

/// Emulated runs set `QUEENS_EXPECT_SIMD`, so that a path cannot go untested in silence.
#[test]
fn the_paths_are_those_of_this_cpu() {
    let paths = Simd::available();
    let names: Vec<String> = paths.iter().map(Simd::to_string).collect();
    println!("vector paths under test: {}", names.join(" "));
    println!("at these levels: {:?}", InstructionSet::available());
    if let Ok(expected) = std::env::var("QUEENS_EXPECT_SIMD") {
        assert_eq!(names.join(" "), expected);
    }
    assert_eq!(paths.last(), Some(&Simd::Portable));
    assert_eq!(InstructionSet::select(Simd::Auto).unwrap().simd(), paths[0]);
    for simd in [Simd::Avx512, Simd::Avx2, Simd::Neon, Simd::Portable] {
        assert_eq!(
            InstructionSet::select(simd).ok().map(InstructionSet::simd),
            paths.contains(&simd).then_some(simd)
        );
    }
}
