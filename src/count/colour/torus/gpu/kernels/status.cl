// What the kernels of one slab tell one another and the host. `abi.rs` has the same layout.

// Room for lists is cut into so many stripes, so that the warps do not queue on one counter.
#define STRIPES 16

// The bits of `Status.faults`.
#define FAULT_SPLIT_WARP 1
#define FAULT_LONG_LIST 2
#define FAULT_LARGE_COUNT 4

typedef struct {
    // The slab's sum so far, the lowest word first.
    uint sum[4];
    // The number of a window that has run out of room, or 0. From then on every launch does nothing, so the
    // host can go back to that window. A launch reads one of the two, and only `grow` writes the other.
    uint overflowed[2];
    uint faults;
    uint padding[25];
    // How much of each stripe is taken. Windows use the two sets in turn. Each has a cache line to itself.
    uint taken[2][STRIPES][32];
} Status;
