// The status buffer, through which the launches of one slab communicate with one another and with
// the host. `abi.rs` has the same layout.

// The memory for a window's lists is divided into at most this many pools. Each pool has its own
// allocation counter, so that the warps do not all contend for one.
#define POOLS 16

// The bits of `Status.errors`: a work-group spans several subgroups, a list is so long that a count
// could wrap, and a count is too large to be multiplied.
#define ERROR_SPLIT_WARP 1
#define ERROR_LONG_LIST 2
#define ERROR_LARGE_COUNT 4

typedef struct {
    // The slab's sum so far, with the least significant word first.
    uint sum[4];
    // The number of a window that has run out of memory, or 0. After an overflow every launch does
    // nothing, so that the host can go back to that window. A launch reads one of the two words and
    // `grow` writes the other, so all the threads of a launch read the same value.
    uint overflowed[2];
    // The checks that have failed.
    uint errors;
    uint padding[25];
    // The number of placements allocated from each pool. Consecutive windows use the two sets of
    // counters alternately. Each counter has a cache line to itself.
    uint allocated[2][POOLS][32];
} Status;
