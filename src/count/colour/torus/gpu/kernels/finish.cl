// Adding the last three queens. A warp takes one list of cores at a time, and never stores it:
//
//   until the list is used up:
//       make up to 256 of its cores, in local memory
//       transpose them, so that each diagonal has a bit for each core
//       for each own row and free column: note the cores that leave that square open
//       for each lane and each two free columns: add the cores that leave opposite corners open to the matrix
//
// A count is the sum of q(q - 1)/2 lists' pairs, for q streamed queens. Each list has at most q - 2 parents,
// and each core adds at most 2. So the count is at most q(q - 1)(q - 2) times the longest parent, which
// `grow` holds to `Room.longest_list`. Only the waste line can wrap, and nothing reads that.

// The table of open squares has so many entries, each of 128 cores. With at most half as many squares, it
// has two for each.
#define SQUARES 256
// Making cores ends at 256 or more, and the last stride may add all of its placements to 255.
#define STAGED (256 + STRIDE)
// A set of cores has from 2 to 16 free columns, and each is paired with up to half as many others.
#define MOST_PAIRS 128

// Where a window's counts go. A leaf's matrix has a line for each set of columns, with a count for each lane.
typedef struct {
    // Where `tables` has a word for each list: the place of its ending << 5 | the number of its free columns.
    // An ending is those columns, and then for each of its pairs the line | the columns' distance << 16.
    uint endings;
    // The lines of a matrix, at most 2^16. All of a colour's matrices have at most 2^31 counts.
    uint lines;
} Matrices;

#define XOR_AND(a, b, c) ((a) ^ ((b) & (c)))
#define EITHER_FELL(a, b, c) (((a) & ~(b)) | ((b) & ~(c)))
#define PARITY(a, b, c) ((a) ^ (b) ^ (c))
#define MAJORITY(a, b, c) (((a) & (b)) | ((c) & ((a) | (b))))
#define BLEND(a, b, c) (((a) & (c)) | ((b) & ~(c)))

// `dividend` over some divisor, given 2^20 over that plus 1. It is exact while their product is below 2^20.
INLINE uint quotient(uint dividend, uint over_divisor) { return dividend * over_divisor >> 20; }

// One round of a transposition: swaps blocks of `size` bits with the thread that is as far away.
INLINE uint2 swap_blocks(Warp warp, uint2 words, uint size, uint low_blocks) {
    const bool is_upper = (warp.thread & size) != 0;
    const uint rotation = is_upper ? WARP - size : size;
    const uint kept = is_upper ? ~low_blocks : low_blocks;
    const uint rising = rotate(shuffle_xor(warp, words.x, size), rotation);
    const uint falling = rotate(shuffle_xor(warp, words.y, size), rotation);
    return (uint2)(LOGIC(BLEND, words.x, rising, kept), LOGIC(BLEND, words.y, falling, kept));
}

// Gives thread d a bit for each of the 32 cores from `first` on, in each of its two diagonals d.
INLINE uint2 transpose(Warp warp, __local const uint2 *staged, uint first, uint cores) {
    uint2 words = first + warp.thread < cores ? staged[first + warp.thread] : BLOCKED;
    words = swap_blocks(warp, words, 16, 0x0000ffff);
    words = swap_blocks(warp, words, 8, 0x00ff00ff);
    words = swap_blocks(warp, words, 4, 0x0f0f0f0f);
    words = swap_blocks(warp, words, 2, 0x33333333);
    return swap_blocks(warp, words, 1, 0x55555555);
}

// The cores that hold neither of two diagonals, out of 32 that have been transposed.
INLINE uint leaving_open(Warp warp, uint2 transposed, uint2 diagonal) {
    const uint rising = shuffle_from(warp, transposed.x, diagonal.x);
    return ~(rising | shuffle_from(warp, transposed.y, diagonal.y));
}

// The squares on which the last two queens of one list may stand. There are at most SQUARES of them.
typedef struct {
    uint rows;
    uint over_rows;
    uint columns;
    // Thread t has the t-th row and the t-th column.
    uint own_row;
    uint own_column;
} Squares;

// Writes the table `open` for the 128 cores from `first` on, column by column.
INLINE void tabulate(Warp warp, Squares squares, __local const uint2 *staged, uint first, uint cores,
                     __local uint4 *open) {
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
        const uint column = quotient(square, squares.over_rows);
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

// Adds `a & b` and `c & d` to `ones` bit by bit, and gives the carries. That is three instructions.
INLINE uint add_ands(uint *ones, uint a, uint b, uint c, uint d) {
    const uint before = *ones;
    const uint between = LOGIC(XOR_AND, before, a, b);
    *ones = LOGIC(XOR_AND, between, c, d);
    return LOGIC(EITHER_FELL, before, between, *ones);
}

// The bits of three words, by two popcounts.
INLINE uint popcount_three(uint a, uint b, uint c) {
    return popcount(LOGIC(PARITY, a, b, c)) + 2 * popcount(LOGIC(MAJORITY, a, b, c));
}

// The table's entries for one lane's two rows in one column: for the first 128 cores, and for the rest.
typedef struct {
    uint4 upper[2];
    uint4 lower[2];
} Column;

// `upper` and `lower` are the rows' entries in the first column, and `offset` is in bytes.
INLINE Column load_column(const uint words, __local const char *upper, __local const char *lower, uint offset) {
    const uint second = words > 4 ? SQUARES / 2 : 0;
    __local const uint4 *const in_upper = (__local const uint4 *)(upper + offset);
    __local const uint4 *const in_lower = (__local const uint4 *)(lower + offset);
    const Column column = {{in_upper[0], in_upper[second]}, {in_lower[0], in_lower[second]}};
    return column;
}

#define ADD_CORNERS(part, word) \
    add_ands(&ones, a.upper[part].word, b.lower[part].word, a.lower[part].word, b.upper[part].word)

// The ways to put two queens on opposite corners, over so many `words` of cores: 1, 2, 3, 4, 6 or 8.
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
    uint over_count;
    // For each: its upper row's number | its lower row's << 8 | half the distance between them << 16.
    __global const uint *rows;
    __global uint *matrix;
} Lanes;

// A thread takes one lane and one free column, and pairs that column with the next half of the others, round
// a circle. So thin stars fill a warp as well as full ones do. For each such pair, `targets` has the start of
// its line in the matrix, which is below 2^16 * 255, | the columns' distance << 24.
INLINE void add_pairs(const uint words, uint thread, Squares squares, Lanes lanes, __local const uint4 *open,
                      __local const uint *targets) {
    const uint column_bytes = sizeof(uint4) * squares.rows;
    const uint table_bytes = column_bytes * squares.columns;
    for (uint item = thread; item < lanes.count * squares.columns; item += WARP) {
        const uint column = quotient(item, lanes.over_count);
        const uint lane = item - column * lanes.count;
        const uint rows = lanes.rows[lane];
        __local const char *const upper = (__local const char *)(open + (rows & 255));
        __local const char *const lower = (__local const char *)(open + (rows >> 8 & 255));
        __global uint *counts = lanes.matrix + lane;
        uint distance = rows << 8;
        KEEP_IN_REGISTERS(counts, distance);

        uint offset = column * column_bytes;
        const Column own = load_column(words, upper, lower, offset);
        // With an even number of columns, only the first half are paired with the opposite one.
        const uint partners = (squares.columns - (2 * column >= squares.columns)) >> 1;
        __local const uint *target = targets + column * (squares.columns >> 1);
        __local const uint *const end = target + partners;
#pragma unroll 1
        for (; target < end; target++) {
            offset += column_bytes;
            offset = min(offset, offset - table_bytes);
            const uint ways = count_corners(words, own, load_column(words, upper, lower, offset));
            // Two queens attack each other if their rows are as far apart as their columns.
            add_if_top_byte(*target ^ distance, counts + (*target & 0xffffff), ways);
        }
    }
}

WARP_KERNEL void finish(const Window window, const Matrices matrices, __global Status *restrict status,
                        __global const uint *restrict plan, __global const uint *restrict tables,
                        __global const uint2 *restrict arena, __global uint *restrict counts) {
    __local uint exchange[WARP];
    __local uint targets[MOST_PAIRS];
    __local uint2 staged[STAGED];
    __local uint4 open[SQUARES];
    const Warp warp = {thread_number(), exchange};
    if (!is_one_warp()) {
        atomic_or(&status->faults, FAULT_SPLIT_WARP);
        return;
    }
    __global const Node *const node = node_of(window, plan);
    if (is_passed_over(window, node, status->overflowed[window.parity])) return;

    const uint row = node->row;
    const uint parent_spans = window.parent_spans + (node->parent - window.first_parent) * window.parent_lists;
    const uint first_column = plan[window.columns];
    const Lanes lanes = {node->lanes, node->over_lanes, plan + node->first_row + node->rows,
                         counts + node->first_slot * matrices.lines};
    Squares squares;
    squares.rows = node->rows;
    squares.over_rows = plan[node->first_row - 1];
    squares.own_row = plan[node->first_row + min(warp.thread, squares.rows - 1)];

    const uint first = window.first_list + (uint)get_group_id(0) * window.lists_per_warp;
    const uint end = min(window.end_list, first + window.lists_per_warp);
    for (uint number = first; number < end; number++) {
        const uint ending = tables[matrices.endings + number];
        const Parent own = own_parent(warp, window, plan, tables, arena, parent_spans, row, number);
        squares.columns = ending & 31;
        squares.own_column = first_column + 2 * tables[(ending >> 5) + min(warp.thread, squares.columns - 1)];
#pragma unroll 1
        for (uint pair = warp.thread; pair < squares.columns * (squares.columns >> 1); pair += WARP) {
            const uint entry = tables[(ending >> 5) + squares.columns + pair];
            targets[pair] = (entry & 0xffff) * lanes.count | entry >> 16 << 24;
        }

        const uint most_cores = 2 * squares.rows * squares.columns <= SQUARES ? 256 : 128;
        List list = {true, staged, 0, STAGED - 1, 0};
        Parent parent = {0, 0, (uint2)(0, 0)};
        uint from = 0;
        for (;;) {
            while (list.length < most_cores) {
                if (parent.next >= parent.end) {
                    if (from == window.parents) break;
                    parent = broadcast_parent(warp, own, from++);
                }
                filter_stride(warp, &list, &parent, arena);
            }
            if (list.length == 0) break;
            const uint cores = min(list.length, most_cores);
            sync_warp(warp);
            for (uint core = 0; core < cores; core += 128) {
                tabulate(warp, squares, staged, core, cores, open + core / 128 * (SQUARES / 2));
            }
            sync_warp(warp);

            // Fewer than 128 cores are left over, and only if at least 128 were used, so none is overwritten.
            list.length -= cores;
#pragma unroll 1
            for (uint core = warp.thread; core < list.length; core += WARP) staged[core] = staged[cores + core];

            // Each call has its number of words as a constant.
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
