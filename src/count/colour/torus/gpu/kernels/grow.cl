// The kernel `grow` makes the lists of a window of nodes, and stores them in the arena.
//
//   for each of this warp's lists:
//       guess the list's length, and allocate that many placements from a pool
//       for each parent list:
//           append the placements that do not attack the new queen, with that queen added
//       if the list is longer than the guess:
//           allocate its true length, and make it again
//       store the list's extent
//
// A warp that finds its pool full writes the window's number to `Status.overflowed`.

// Where `grow` stores the lists of a window.
typedef struct {
    // The window's number, which is not 0.
    uint window_number;
    // The offset of the window's extents in the arena, and how many lists each node has.
    uint extents;
    uint lists_per_node;
    // The offset of the first pool in the arena.
    uint pools_start;
    // The length of each pool, which is at most 2^26.
    uint pool_length;
    // The number of pools, which is a power of two, minus 1.
    uint pool_mask;
    // The index of the set of counters in `Status.allocated` to use.
    uint counter_set;
    // A list is first allocated `guess` / 2^32 of the number of placements to be tested, plus
    // `spare`, which is from 1 to 256.
    uint guess;
    uint spare;
    // The part of each parent list to test, as fractions of 2^31.
    uint part_start;
    uint part_end;
    // A list that is longer than this could make a count wrap, and is reported as an error.
    uint max_list_length;
} Output;

// `parents` and `arena` are the same buffer, but the parent lists do not overlap this window's.
WARP_KERNEL void grow(const Window window, const Output output, __global Status *restrict status,
                      __global const uint *restrict job, __global const uint *restrict tables,
                      __global const uint2 *restrict parents, __global uint2 *restrict arena) {
    __local uint exchange[WARP];
    const Warp warp = {thread_number(), exchange};
    if (!is_one_warp()) {
        atomic_or(&status->errors, ERROR_SPLIT_WARP);
        return;
    }
    const uint warp_number = get_group_id(0);
    const uint node_number = get_group_id(1);
    const uint overflowed = status->overflowed[window.overflow_index];
    __global uint *const next_overflowed = &status->overflowed[window.overflow_index ^ 1];
    // One warp resets the counters for the next window, and passes any earlier overflow on to the
    // next launch.
    if (warp_number == 0 && node_number == 0 && warp.thread < POOLS) {
        status->allocated[output.counter_set ^ 1][warp.thread][0] = 0;
        if (overflowed != 0) atomic_xchg(next_overflowed, overflowed);
    }
    __global const Node *const node = node_of(window, job);
    if (is_skipped(window, node, overflowed)) return;

    const uint row = node->row;
    const uint parent_extents =
        window.parent_extents + (node->parent - window.first_parent) * window.parent_lists;
    const uint pool = (warp_number + 7 * node_number) & output.pool_mask;
    const uint first = window.first_list + warp_number * window.lists_per_warp;
    const uint end = min(window.end_list, first + window.lists_per_warp);
    uint longest = 0;
    for (uint number = first; number < end; number++) {
        Parent own = load_parent(warp, window, job, tables, parents, parent_extents, row, number);
        const uint twice_length = 2 * (own.end - own.next);
        own.end = own.next + mul_hi(twice_length, output.part_end);
        own.next += mul_hi(twice_length, output.part_start);

        // There are at most 16 parents of 2^26 placements, so this sum and the sizes that are
        // derived from it stay below 2^31.
        uint tested = 0;
#pragma unroll 1
        for (uint from = 0; from < window.parents; from++) {
            tested += shuffle_from(warp, own.end - own.next, from);
        }

        List list = {false, 0, arena, 0, 0};
        uint start = 0;
        uint wanted = min(tested, mul_hi(tested, output.guess) + output.spare);
        while (wanted > list.capacity) {
            // Four placements fill one 32-byte sector of memory.
            list.capacity = (wanted + 3) & ~3u;
            list.length = 0;
            uint offset = 0;
            if (warp.thread == 0) {
                offset = atomic_add(&status->allocated[output.counter_set][pool][0], list.capacity);
            }
            offset = shuffle_from(warp, offset, 0);
            // The counter may wrap, but only after some warp has reported the overflow.
            if (offset > output.pool_length || list.capacity > output.pool_length - offset) {
                atomic_xchg(next_overflowed, output.window_number);
                break;
            }
            start = output.pools_start + pool * output.pool_length + offset;
            list.stored = arena + start;
            KEEP_IN_REGISTERS(list.stored, list.capacity);
            for (uint from = 0; from < window.parents; from++) {
                Parent parent = broadcast_parent(warp, own, from);
                while (parent.next < parent.end) filter_stride(warp, &list, &parent, parents);
            }
            wanted = list.length;
        }
        if (warp.thread == 0) {
            arena[output.extents + node_number * output.lists_per_node + number] =
                (uint2)(start, list.length);
        }
        longest = max(longest, list.length);
    }
    if (longest > output.max_list_length) atomic_or(&status->errors, ERROR_LONG_LIST);
}
