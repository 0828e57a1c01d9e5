// Making a list of placements from those of its parents.
//
// A *placement* is two words: the rising diagonals that its queens hold, and the falling ones. Diagonals are
// numbered modulo 32, which no n lines of one colour can confuse. A *span* is also two words: where a list
// starts in the arena, and its length. No length is above 2^26, since no stripe is longer.

// No queen can be added to this placement.
#define BLOCKED ((uint2)(~0u, ~0u))
// So many placements are loaded before any is tested, which hides the wait for them.
#define STRIDE (4 * WARP)

// A node of the tree of rows, in `plan`.
typedef struct {
    uint parent;
    // The row that gets a queen.
    uint row;
    // The widest central_moment of any pass below it.
    uint central_moment;
    // The rest is only for a leaf. Its matrix comes after those of this many lanes.
    uint first_slot;
    // From 1 to 255, and 2^20 over that, plus 1.
    uint lanes;
    uint over_lanes;
    // The number of its lanes' own rows, from 2 to 32, and where they are in `plan`. Before them is 2^20
    // over that number, plus 1, and after them is a word for each lane.
    uint rows;
    uint first_row;
} Node;

// Some consecutive nodes of one depth, and which of their lists a launch makes. The second dimension of the
// launch is the nodes.
typedef struct {
    // Where the first of them is in `plan`.
    uint nodes;
    // A node with less central_moment is passed over, as are all below it.
    uint least_central_moment;
    // The number of the first node of the parents' window, and where that window's spans are in the arena.
    uint first_parent;
    uint parent_spans;
    // The lists of a parent node.
    uint parent_lists;
    // The lists that each list is made from, from 1 to 16, and where `tables` has them, as list | column << 16.
    uint parents;
    uint parent_table;
    // Where `plan` has the board's column for each of the lattice's.
    uint columns;
    uint first_list;
    uint end_list;
    uint lists_per_warp;
    // Which of `Status.overflowed` to read.
    uint parity;
} Window;

// What is left to test of one parent, and the queen that its placements are to take.
typedef struct {
    uint next;
    uint end;
    uint2 queen;
} Parent;

INLINE __global const Node *node_of(Window window, __global const uint *plan) {
    return (__global const Node *)(plan + window.nodes) + (uint)get_group_id(1);
}

// Both sides are always worked out, so that their loads are waited for together.
INLINE bool is_passed_over(Window window, __global const Node *node, uint overflowed) {
    return (overflowed != 0) | (node->central_moment < window.least_central_moment);
}

// The two diagonals through a square, in the low five bits of each word. No column reaches 128.
INLINE uint2 diagonals(uint row, uint column) {
    return (uint2)((row + column) >> 1, (row + 128 - column) >> 1);
}

// Gives thread t the t-th parent of `list`, where the node's parent has its spans from `spans` on. The other
// threads get an empty one.
INLINE Parent own_parent(Warp warp, Window window, __global const uint *plan, __global const uint *tables,
                         __global const uint2 *arena, uint spans, uint row, uint list) {
    Parent parent = {0, 0, (uint2)(0, 0)};
    if (warp.thread < window.parents) {
        const uint entry = tables[window.parent_table + list * window.parents + warp.thread];
        const uint2 span = arena[spans + (entry & 0xffff)];
        const uint2 held = diagonals(row, plan[window.columns + (entry >> 16)]);
        parent.next = span.x;
        parent.end = span.x + span.y;
        parent.queen = (uint2)(1u << (held.x & 31), 1u << (held.y & 31));
    }
    return parent;
}

// Gives every thread the parent that thread `from` has.
INLINE Parent broadcast_parent(Warp warp, Parent own, uint from) {
    Parent parent;
    parent.next = shuffle_from(warp, own.next, from);
    parent.end = shuffle_from(warp, own.end, from);
    parent.queen.x = shuffle_from(warp, own.queen.x, from);
    parent.queen.y = shuffle_from(warp, own.queen.y, from);
    return parent;
}

// A list that is being made, in local memory or else in the arena.
typedef struct {
    bool is_local;
    __local uint2 *staged;
    __global uint2 *stored;
    // In the arena, what comes after so many placements is counted and not stored. In local memory the caller
    // leaves room, and this is a place that is never read.
    uint room;
    uint length;
} List;

// Appends the threads' placements that leave the queen's square free, with the queen added.
INLINE void append_peaceful(Warp warp, List *list, uint2 placement, uint2 queen) {
    const uint attacks = (placement.x & queen.x) | (placement.y & queen.y);
    const uint votes = vote_zero(warp, attacks);
    const uint index = list->length + popcount(votes & ((1u << warp.thread) - 1));
    const uint2 grown = (uint2)(placement.x | queen.x, placement.y | queen.y);
    if (list->is_local) {
        store_local_if(attacks, list->staged, index, list->room, grown);
    } else {
        store_global_if(attacks, index, list->room, list->stored + index, grown);
    }
    list->length += popcount(votes);
}

INLINE uint2 load_placement(__global const uint2 *first, int index, int end) {
    return index < end ? first[index] : BLOCKED;
}

// Tests the next stride of `parent`, which adds at most STRIDE placements to `list`. No arena has more than
// 2^30 placements, so `next` cannot wrap.
INLINE void filter_stride(Warp warp, List *list, Parent *parent, __global const uint2 *arena) {
    __global const uint2 *own = arena + parent->next + warp.thread;
    const int left = parent->end - parent->next;
    const int own_left = left - (int)warp.thread;
    const uint2 first = load_placement(own, 0, own_left);
    const uint2 second = load_placement(own, WARP, own_left);
    const uint2 third = load_placement(own, 2 * WARP, own_left);
    const uint2 fourth = load_placement(own, 3 * WARP, own_left);
    append_peaceful(warp, list, first, parent->queen);
    if (left > WARP) append_peaceful(warp, list, second, parent->queen);
    if (left > 2 * WARP) {
        append_peaceful(warp, list, third, parent->queen);
        append_peaceful(warp, list, fourth, parent->queen);
    }
    parent->next += STRIDE;
}
