// The kernel `finish` adds the last three queens, and accumulates the counts in the leaves'
// matrices. It never stores a list of cores in the arena.
//
//   for each of this warp's lists, until its parents are used up:
//       make the next 256 cores (or 128), in local memory
//       transpose them, so that each diagonal has one bit for each core
//       for each row of the lanes and each free column:
//           open[row, column] = the cores that attack neither diagonal of that square
//       for each lane, with the rows r and s, and each pair of free columns c and d:
//           unless queens on (r, c) and (s, d) attack each other:
//               matrix[the list's columns with c and d][lane] +=
//                   popcount(open[r, c] & open[s, d]) + popcount(open[r, d] & open[s, c])
//
// No count can wrap. With q streamed queens, q(q - 1)/2 lists contribute to a count. Each list has
// at most q - 2 parents, and each core adds at most 2. So the count is at most q(q - 1)(q - 2)
// times the length of the longest parent, which `grow` checks against `Output.max_list_length`. The
// exception is a matrix's last line, which collects the column sets that no cut uses, and is never
// read.

// The table `open` has this many entries, each with the bits of 128 cores. If a list has at most
// half as many squares, each square gets two entries, and so 256 cores.
#define MAX_SQUARES 256
// The capacity of the list in local memory. Filtering stops once there are 256 cores, and the last
// stride may add all of its placements to a list of 255.
#define MAX_STAGED (256 + STRIDE)
// A list has from 2 to 16 free columns, and each is paired with up to half that number of others.
#define MAX_PAIRS 128

// Where `finish` adds its counts. A leaf's matrix has a line for each set of columns, and a line
// has a count for each lane.
typedef struct {
    // The offset in `tables` of one word for each list:
    //   offset of the list's pair table << 5 | number of free columns
    // A pair table has the free columns, followed by one word for each pair of them:
    //   matrix line | distance between the columns << 16
    uint pair_tables;
    // The number of lines of a matrix, at most 2^16. All the matrices of one colour together have
    // at most 2^31 counts.
    uint lines;
} Matrices;

// Bitwise functions for LOGIC. EITHER_FELL has the bits that go from 1 to 0 between `a` and `b`, or
// between `b` and `c`.
#define XOR_AND(a, b, c) ((a) ^ ((b) & (c)))
#define EITHER_FELL(a, b, c) (((a) & ~(b)) | ((b) & ~(c)))
#define PARITY(a, b, c) ((a) ^ (b) ^ (c))
#define MAJORITY(a, b, c) (((a) & (b)) | ((c) & ((a) | (b))))
#define BLEND(a, b, c) (((a) & (c)) | ((b) & ~(c)))

// Divides `dividend` by the divisor whose `reciprocal` is 2^20 / divisor + 1. The result is exact
// while dividend * divisor is below 2^20.
INLINE uint quotient(uint dividend, uint reciprocal) { return dividend * reciprocal >> 20; }

// Performs one round of transposing two 32 x 32 bit matrices, of which each thread holds a row. It
// swaps blocks of `size` bits with the thread whose number differs by `size`.
INLINE uint2 swap_blocks(Warp warp, uint2 words, uint size, uint low_blocks) {
    const bool is_upper = (warp.thread & size) != 0;
    const uint rotation = is_upper ? WARP - size : size;
    const uint kept = is_upper ? ~low_blocks : low_blocks;
    const uint rising = rotate(shuffle_xor(warp, words.x, size), rotation);
    const uint falling = rotate(shuffle_xor(warp, words.y, size), rotation);
    return (uint2)(LOGIC(BLEND, words.x, rising, kept), LOGIC(BLEND, words.y, falling, kept));
}

// Transposes the 32 cores from `first` on. Thread d gets a mask of the cores that occupy the rising
// diagonal d, and a mask of those that occupy the falling diagonal d.
INLINE uint2 transpose(Warp warp, __local const uint2 *staged, uint first, uint cores) {
    uint2 words = first + warp.thread < cores ? staged[first + warp.thread] : BLOCKED;
    words = swap_blocks(warp, words, 16, 0x0000ffff);
    words = swap_blocks(warp, words, 8, 0x00ff00ff);
    words = swap_blocks(warp, words, 4, 0x0f0f0f0f);
    words = swap_blocks(warp, words, 2, 0x33333333);
    return swap_blocks(warp, words, 1, 0x55555555);
}

// Returns a mask of the cores, out of 32 `transposed` ones, that occupy neither of two diagonals.
INLINE uint leaving_open(Warp warp, uint2 transposed, uint2 diagonal) {
    const uint rising = shuffle_from(warp, transposed.x, diagonal.x);
    return ~(rising | shuffle_from(warp, transposed.y, diagonal.y));
}

// The squares on which the last two queens of one list may stand: `rows` rows by `columns` columns,
// which is at most MAX_SQUARES.
typedef struct {
    uint rows;
    uint rows_reciprocal;
    uint columns;
    // Thread t holds the t-th row and the t-th column.
    uint own_row;
    uint own_column;
} Squares;

// Fills the table `open` for the 128 cores from `first` on, in column-major order.
INLINE void tabulate(Warp warp, Squares squares, __local const uint2 *staged, uint first,
                     uint cores, __local uint4 *open) {
    const bool has_second_half = first + 2 * WARP < cores;
    uint2 words[4] = {transpose(warp, staged, first, cores), BLOCKED, BLOCKED, BLOCKED};
    if (first + WARP < cores) words[1] = transpose(warp, staged, first + WARP, cores);
    if (has_second_half) {
        words[2] = transpose(warp, staged, first + 2 * WARP, cores);
        words[3] = transpose(warp, staged, first + 3 * WARP, cores);
    }
    const uint count = squares.rows * squares.columns;
    for (uint base = 0; base < count; base += WARP) {
        const uint square = base + warp.thread;
        const uint column = quotient(square, squares.rows_reciprocal);
        const uint row = shuffle_from(warp, squares.own_row, square - column * squares.rows);
        const uint2 diagonal = diagonals(row, shuffle_from(warp, squares.own_column, column));
        uint4 entry = (uint4)(0, 0, 0, 0);
        entry.x = leaving_open(warp, words[0], diagonal);
        entry.y = leaving_open(warp, words[1], diagonal);
        if (has_second_half) {
            entry.z = leaving_open(warp, words[2], diagonal);
            entry.w = leaving_open(warp, words[3], diagonal);
        }
        if (square < count) open[square] = entry;
    }
}

// Adds `a & b` and `c & d` to `ones` in each bit position, and returns the carries. This takes
// three instructions in the PTX variant.
INLINE uint add_ands(uint *ones, uint a, uint b, uint c, uint d) {
    const uint before = *ones;
    const uint between = LOGIC(XOR_AND, before, a, b);
    *ones = LOGIC(XOR_AND, between, c, d);
    return LOGIC(EITHER_FELL, before, between, *ones);
}

// Counts the set bits of three words with two popcounts.
INLINE uint popcount_three(uint a, uint b, uint c) {
    return popcount(LOGIC(PARITY, a, b, c)) + 2 * popcount(LOGIC(MAJORITY, a, b, c));
}

// The entries of `open` for one lane's two rows in one column. Element 0 has the first 128 cores,
// and element 1 the rest.
typedef struct {
    uint4 upper[2];
    uint4 lower[2];
} Column;

// Loads the column that lies `offset` bytes after the first. `upper` and `lower` point to the two
// rows' entries in the first column.
INLINE Column load_column(const uint words, __local const char *upper, __local const char *lower,
                          uint offset) {
    const uint second = words > 4 ? MAX_SQUARES / 2 : 0;
    __local const uint4 *const in_upper = (__local const uint4 *)(upper + offset);
    __local const uint4 *const in_lower = (__local const uint4 *)(lower + offset);
    const Column column = {{in_upper[0], in_upper[second]}, {in_lower[0], in_lower[second]}};
    return column;
}

#define ADD_CORNERS(part, word) \
    add_ands(&ones, a.upper[part].word, b.lower[part].word, a.lower[part].word, b.upper[part].word)

// Counts the ways to put two queens on opposite corners of the rectangle that the columns `a` and
// `b` make with a lane's rows. The cores fill `words` words, which is 1, 2, 3, 4, 6 or 8.
INLINE uint count_corners(const uint words, Column a, Column b) {
    uint ones = a.upper[0].x & b.lower[0].x;
    uint twos = 0;
    if (words == 2 || words == 3) twos = popcount(ADD_CORNERS(0, y));
    if (words == 3) twos += popcount(ADD_CORNERS(0, z));
    if (words >= 4) {
        const uint second = ADD_CORNERS(0, y);
        const uint third = ADD_CORNERS(0, z);
        twos = popcount_three(second, third, ADD_CORNERS(0, w));
    }
    if (words >= 6) {
        const uint fifth = ADD_CORNERS(1, x);
        const uint sixth = ADD_CORNERS(1, y);
        if (words == 6) {
            twos += popcount(fifth) + popcount(sixth);
        } else {
            twos += popcount_three(fifth, sixth, ADD_CORNERS(1, z));
            twos += popcount(ADD_CORNERS(1, w));
        }
    }
    return popcount(ones) + popcount(a.lower[0].x & b.upper[0].x) + 2 * twos;
}

// The lanes of a leaf.
typedef struct {
    uint count;
    uint count_reciprocal;
    // One word for each lane:
    //   index of the upper row | index of the lower row << 8 | half their distance << 16
    __global const uint *rows;
    __global uint *matrix;
} Lanes;

// Adds the ways to place the last two queens to the matrix.
//
// A thread takes one lane and one free column, and pairs that column with the next half of the
// other columns, cyclically. A star with few lanes therefore fills a warp as well as a large one.
// `targets` has one word for each pair, in which the offset is below 2^16 * 255:
//   offset of the matrix line | distance between the columns << 24
INLINE void add_pairs(const uint words, uint thread, Squares squares, Lanes lanes,
                      __local const uint4 *open, __local const uint *targets) {
    const uint column_bytes = sizeof(uint4) * squares.rows;
    const uint table_bytes = column_bytes * squares.columns;
    for (uint item = thread; item < lanes.count * squares.columns; item += WARP) {
        const uint column = quotient(item, lanes.count_reciprocal);
        const uint lane = item - column * lanes.count;
        const uint rows = lanes.rows[lane];
        __local const char *const upper = (__local const char *)(open + (rows & 255));
        __local const char *const lower = (__local const char *)(open + (rows >> 8 & 255));
        __global uint *counts = lanes.matrix + lane;
        uint distance = rows << 8;
        KEEP_IN_REGISTERS(counts, distance);

        uint offset = column * column_bytes;
        const Column own = load_column(words, upper, lower, offset);
        // With an even number of columns, only the first half are paired with the opposite column,
        // so that no pair is counted twice.
        const uint partners = (squares.columns - (2 * column >= squares.columns)) >> 1;
        __local const uint *target = targets + column * (squares.columns >> 1);
        __local const uint *const end = target + partners;
#pragma unroll 1
        for (; target < end; target++) {
            offset += column_bytes;
            // This wraps round to the first column, since a negative difference is a large `uint`.
            offset = min(offset, offset - table_bytes);
            const uint ways = count_corners(words, own, load_column(words, upper, lower, offset));
            // Two queens attack each other if their rows are as far apart as their columns.
            add_if_top_byte(*target ^ distance, counts + (*target & 0xffffff), ways);
        }
    }
}

WARP_KERNEL void finish(const Window window, const Matrices matrices,
                        __global Status *restrict status, __global const uint *restrict job,
                        __global const uint *restrict tables, __global const uint2 *restrict arena,
                        __global uint *restrict counts) {
    __local uint exchange[WARP];
    __local uint targets[MAX_PAIRS];
    __local uint2 staged[MAX_STAGED];
    __local uint4 open[MAX_SQUARES];
    const Warp warp = {thread_number(), exchange};
    if (!is_one_warp()) {
        atomic_or(&status->errors, ERROR_SPLIT_WARP);
        return;
    }
    __global const Node *const node = node_of(window, job);
    if (is_skipped(window, node, status->overflowed[window.overflow_index])) return;

    const uint row = node->row;
    const uint parent_extents =
        window.parent_extents + (node->parent - window.first_parent) * window.parent_lists;
    const uint first_column = job[window.columns];
    const Lanes lanes = {node->lanes, node->lanes_reciprocal,
                         job + node->rows_start + node->row_count,
                         counts + node->first_slot * matrices.lines};
    Squares squares;
    squares.rows = node->row_count;
    squares.rows_reciprocal = job[node->rows_start - 1];
    squares.own_row = job[node->rows_start + min(warp.thread, squares.rows - 1)];

    const uint first = window.first_list + (uint)get_group_id(0) * window.lists_per_warp;
    const uint end = min(window.end_list, first + window.lists_per_warp);
    for (uint number = first; number < end; number++) {
        const uint pair_table = tables[matrices.pair_tables + number];
        const Parent own =
            load_parent(warp, window, job, tables, arena, parent_extents, row, number);
        squares.columns = pair_table & 31;
        squares.own_column =
            first_column + 2 * tables[(pair_table >> 5) + min(warp.thread, squares.columns - 1)];
#pragma unroll 1
        for (uint pair = warp.thread; pair < squares.columns * (squares.columns >> 1);
             pair += WARP) {
            const uint entry = tables[(pair_table >> 5) + squares.columns + pair];
            targets[pair] = (entry & 0xffff) * lanes.count | entry >> 16 << 24;
        }

        const uint max_cores = 2 * squares.rows * squares.columns <= MAX_SQUARES ? 256 : 128;
        List list = {true, staged, 0, MAX_STAGED - 1, 0};
        Parent parent = {0, 0, (uint2)(0, 0)};
        uint from = 0;
        for (;;) {
            while (list.length < max_cores) {
                if (parent.next >= parent.end) {
                    if (from == window.parents) break;
                    parent = broadcast_parent(warp, own, from++);
                }
                filter_stride(warp, &list, &parent, arena);
            }
            if (list.length == 0) break;
            const uint cores = min(list.length, max_cores);
            sync_warp(warp);
            for (uint core = 0; core < cores; core += 128) {
                tabulate(warp, squares, staged, core, cores, open + core / 128 * (MAX_SQUARES / 2));
            }
            sync_warp(warp);

            // Move the unused cores to the front. There are fewer than 128, and there are any only
            // if at least 128 were used, so the two ranges do not overlap.
            list.length -= cores;
#pragma unroll 1
            for (uint core = warp.thread; core < list.length; core += WARP) {
                staged[core] = staged[cores + core];
            }

            // Each call passes the number of words as a constant, so that its loop is specialised.
            if (cores > 192) add_pairs(8, warp.thread, squares, lanes, open, targets);
            else if (cores > 128) add_pairs(6, warp.thread, squares, lanes, open, targets);
            else if (cores > 96) add_pairs(4, warp.thread, squares, lanes, open, targets);
            else if (cores > 64) add_pairs(3, warp.thread, squares, lanes, open, targets);
            else if (cores > 32) add_pairs(2, warp.thread, squares, lanes, open, targets);
            else add_pairs(1, warp.thread, squares, lanes, open, targets);
            sync_warp(warp);
        }
    }
}
