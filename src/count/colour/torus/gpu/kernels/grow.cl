// Making the lists of a window of nodes, in the arena. A warp makes one list at a time:
//
//   guess its length, and take that much of a stripe
//   for each parent: keep the placements that leave the new queen's square free
//   if more were kept than guessed: take enough, and make it again

// Where a window's lists go.
typedef struct {
    // The window's number, which is not 0.
    uint number;
    // Where its spans are in the arena, and how many each node has.
    uint spans;
    uint lists;
    // Where its stripes are, the length of each, which is at most 2^26, and their number less 1.
    uint stripes;
    uint stripe_length;
    uint stripe_mask;
    // Which set of `Status.taken` it uses.
    uint counters;
    // The share of the tested placements to make room for, out of 2^32, and how many more: from 1 to 256.
    uint guess;
    uint spare;
    // The part of each parent that is tested, out of 2^31.
    uint part_start;
    uint part_end;
    // A longer list could make a count wrap.
    uint longest_list;
} Room;

// `parents` and `arena` are one buffer, but the parents' lists lie apart from this window's.
WARP_KERNEL void grow(const Window window, const Room room, __global Status *restrict status,
                      __global const uint *restrict plan, __global const uint *restrict tables,
                      __global const uint2 *restrict parents, __global uint2 *restrict arena) {
    __local uint exchange[WARP];
    const Warp warp = {thread_number(), exchange};
    if (!is_one_warp()) {
        atomic_or(&status->faults, FAULT_SPLIT_WARP);
        return;
    }
    const uint warp_number = get_group_id(0);
    const uint node_number = get_group_id(1);
    const uint overflowed = status->overflowed[window.parity];
    __global uint *const passed_on = &status->overflowed[window.parity ^ 1];
    if (warp_number == 0 && node_number == 0 && warp.thread < STRIPES) {
        status->taken[room.counters ^ 1][warp.thread][0] = 0;
        if (overflowed != 0) atomic_xchg(passed_on, overflowed);
    }
    __global const Node *const node = node_of(window, plan);
    if (is_passed_over(window, node, overflowed)) return;

    const uint row = node->row;
    const uint parent_spans = window.parent_spans + (node->parent - window.first_parent) * window.parent_lists;
    const uint stripe = (warp_number + 7 * node_number) & room.stripe_mask;
    const uint first = window.first_list + warp_number * window.lists_per_warp;
    const uint end = min(window.end_list, first + window.lists_per_warp);
    uint longest = 0;
    for (uint number = first; number < end; number++) {
        Parent own = own_parent(warp, window, plan, tables, parents, parent_spans, row, number);
        const uint twice_length = 2 * (own.end - own.next);
        own.end = own.next + mul_hi(twice_length, room.part_end);
        own.next += mul_hi(twice_length, room.part_start);

        // At most 16 parents of 2^26 placements, so this and all that comes from it stay below 2^31.
        uint tested = 0;
#pragma unroll 1
        for (uint from = 0; from < window.parents; from++) tested += shuffle_from(warp, own.end - own.next, from);

        List list = {false, 0, arena, 0, 0};
        uint start = 0;
        uint wanted = min(tested, mul_hi(tested, room.guess) + room.spare);
        while (wanted > list.room) {
            // Four placements are one sector of memory.
            list.room = (wanted + 3) & ~3u;
            list.length = 0;
            uint offset = 0;
            if (warp.thread == 0) offset = atomic_add(&status->taken[room.counters][stripe][0], list.room);
            offset = shuffle_from(warp, offset, 0);
            // The counter may wrap, but only after some warp has seen it pass the end and said so.
            if (offset > room.stripe_length || list.room > room.stripe_length - offset) {
                atomic_xchg(passed_on, room.number);
                break;
            }
            start = room.stripes + stripe * room.stripe_length + offset;
            list.stored = arena + start;
            KEEP_IN_REGISTERS(list.stored, list.room);
            for (uint from = 0; from < window.parents; from++) {
                Parent parent = broadcast_parent(warp, own, from);
                while (parent.next < parent.end) filter_stride(warp, &list, &parent, parents);
            }
            wanted = list.length;
        }
        if (warp.thread == 0) {
            arena[room.spans + node_number * room.lists + number] = (uint2)(start, list.length);
        }
        longest = max(longest, list.length);
    }
    if (longest > room.longest_list) atomic_or(&status->faults, FAULT_LONG_LIST);
}
