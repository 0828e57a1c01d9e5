// The code that `grow` and `finish` share, which makes a list of placements from its parent lists:
//
//   for each parent list, and the square of the queen that it lacks:
//       for each 32 placements of the parent, one to a thread:
//           vote on which of them leave the queen's two diagonals free
//           append those to the list, with the queen added
//
// A placement is two words: a mask of the rising diagonals that its queens occupy, and a mask of
// the falling ones. Diagonals are numbered modulo 32, which is unambiguous because one colour of a
// board has at most 32 in each direction.
//
// The extent of a list is also two words: its start in the arena, and its length. No length exceeds
// 2^26, since no pool is longer.

// A placement that occupies every diagonal, so that no queen can be added to it.
#define BLOCKED ((uint2)(~0u, ~0u))
// This many placements are loaded before any is tested, which hides the latency of the loads.
#define STRIDE (4 * WARP)

// A node of the tree of rows, in the buffer `job`. The fields from `first_slot` on apply only to a
// leaf.
typedef struct {
    // The number of the parent among the nodes of the previous depth.
    uint parent;
    // The row in which this node adds a queen.
    uint row;
    // The largest central moment of any pass that goes through this node.
    uint central_moment;
    // The total number of lanes of the leaves whose matrices precede this leaf's.
    uint first_slot;
    // The number of lanes, from 1 to 255, and its reciprocal for `quotient`.
    uint lanes;
    uint lanes_reciprocal;
    // The number of distinct rows in which the lanes place their last two queens, from 2 to 32.
    uint row_count;
    // The offset of those rows in `job`. The word before them is the reciprocal of `row_count`, and
    // after them comes one word for each lane, as `Lanes.rows` describes.
    uint rows_start;
} Node;

// A window, which is some consecutive nodes of one depth, and the range of each node's lists that
// one launch makes. The first dimension of the launch covers the lists, and the second the nodes.
typedef struct {
    // The offset of the window's first node in `job`.
    uint nodes;
    // A node with a smaller central moment is skipped, and so are all of its descendants.
    uint least_central_moment;
    // The number of the first node of the parents' window.
    uint first_parent;
    // The offset in the arena of the extents of the parents' window.
    uint parent_extents;
    // The number of lists that each parent node has.
    uint parent_lists;
    // The number of parent lists that each list is made from, from 1 to 16.
    uint parents;
    // The offset in `tables` of those parent lists, each of which is `list | column << 16`.
    uint parent_table;
    // The offset in `job` of the table that maps the lattice's columns to the board's.
    uint columns;
    // The range of lists to make, and how many consecutive lists each warp takes.
    uint first_list;
    uint end_list;
    uint lists_per_warp;
    // The index of the word of `Status.overflowed` to read.
    uint overflow_index;
} Window;

// The untested range of one parent list in the arena, and the diagonals of the queen to be added.
typedef struct {
    uint next;
    uint end;
    uint2 queen;
} Parent;

// Returns the node that this work-group works on.
INLINE __global const Node *node_of(Window window, __global const uint *job) {
    return (__global const Node *)(job + window.nodes) + (uint)get_group_id(1);
}

// Returns whether the launch has nothing to do for `node`. Both operands are always evaluated, so
// that their loads overlap.
INLINE bool is_skipped(Window window, __global const Node *node, uint overflowed) {
    return (overflowed != 0) | (node->central_moment < window.least_central_moment);
}

// Returns the numbers of the two diagonals through a square, in the low five bits of each word. No
// column reaches 128, so the subtraction cannot wrap.
INLINE uint2 diagonals(uint row, uint column) {
    return (uint2)((row + column) >> 1, (row + 128 - column) >> 1);
}

// Returns to thread t the t-th parent of `list`, or an empty parent if there are not that many. The
// extents of the parent node's lists start at `extents` in the arena.
INLINE Parent load_parent(Warp warp, Window window, __global const uint *job,
                          __global const uint *tables, __global const uint2 *arena, uint extents,
                          uint row, uint list) {
    Parent parent = {0, 0, (uint2)(0, 0)};
    if (warp.thread < window.parents) {
        const uint entry = tables[window.parent_table + list * window.parents + warp.thread];
        const uint2 extent = arena[extents + (entry & 0xffff)];
        const uint2 diagonal = diagonals(row, job[window.columns + (entry >> 16)]);
        parent.next = extent.x;
        parent.end = extent.x + extent.y;
        parent.queen = (uint2)(1u << (diagonal.x & 31), 1u << (diagonal.y & 31));
    }
    return parent;
}

// Returns to every thread the parent that thread `from` holds.
INLINE Parent broadcast_parent(Warp warp, Parent own, uint from) {
    Parent parent;
    parent.next = shuffle_from(warp, own.next, from);
    parent.end = shuffle_from(warp, own.end, from);
    parent.queen.x = shuffle_from(warp, own.queen.x, from);
    parent.queen.y = shuffle_from(warp, own.queen.y, from);
    return parent;
}

// A list that is being made: at `staged` in local memory if `is_local`, and otherwise at `stored`
// in the arena.
typedef struct {
    bool is_local;
    __local uint2 *staged;
    __global uint2 *stored;
    // In the arena, placements beyond this number are counted but not stored. In local memory the
    // caller keeps the list short enough, and this is the index of an element that is never read.
    uint capacity;
    uint length;
} List;

// Appends to `list` each thread's `placement` that does not attack `queen`, with that queen added.
INLINE void append_compatible(Warp warp, List *list, uint2 placement, uint2 queen) {
    const uint attacks = (placement.x & queen.x) | (placement.y & queen.y);
    const uint votes = vote_zero(warp, attacks);
    const uint index = list->length + popcount(votes & ((1u << warp.thread) - 1));
    const uint2 grown = (uint2)(placement.x | queen.x, placement.y | queen.y);
    if (list->is_local) {
        store_local_if(attacks, list->staged, index, list->capacity, grown);
    } else {
        store_global_if(attacks, index, list->capacity, list->stored + index, grown);
    }
    list->length += popcount(votes);
}

// Returns `first[index]`, or BLOCKED if `index` is not less than `end`.
INLINE uint2 load_placement(__global const uint2 *first, int index, int end) {
    return index < end ? first[index] : BLOCKED;
}

// Tests the next stride of `parent`, which adds at most STRIDE placements to `list`. No arena has
// more than 2^30 placements, so `parent->next` cannot wrap.
INLINE void filter_stride(Warp warp, List *list, Parent *parent, __global const uint2 *arena) {
    __global const uint2 *own = arena + parent->next + warp.thread;
    const int left = parent->end - parent->next;
    const int own_left = left - (int)warp.thread;
    const uint2 first = load_placement(own, 0, own_left);
    const uint2 second = load_placement(own, WARP, own_left);
    const uint2 third = load_placement(own, 2 * WARP, own_left);
    const uint2 fourth = load_placement(own, 3 * WARP, own_left);
    append_compatible(warp, list, first, parent->queen);
    if (left > WARP) append_compatible(warp, list, second, parent->queen);
    if (left > 2 * WARP) {
        append_compatible(warp, list, third, parent->queen);
        append_compatible(warp, list, fourth, parent->queen);
    }
    parent->next += STRIDE;
}
