// Clearing one colour's counts, and adding up weight * heavy count * light count for one cut of the columns.

#define GROUP 256
#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

typedef struct {
    // The end is at most 2^31, and a launch has at most 2^21 threads, so no index wraps.
    uint first_count;
    uint end_count;
    // Which of `Status.overflowed` to read.
    uint parity;
} Clearing;

GROUP_KERNEL void clear(const Clearing clearing, __global const Status *restrict status,
                        __global uint *restrict counts) {
    if (status->overflowed[clearing.parity] != 0) return;
    const uint threads = get_global_size(0);
    const uint first = clearing.first_count + (uint)get_global_id(0);
    for (uint index = first; index < clearing.end_count; index += threads) counts[index] = 0;
}

// A thread takes so many sets U.
#define SETS_PER_THREAD 32
// A count with more bits is a fault. The largest that is known, at n = 32, has 17.
#define COUNT_BITS 24

// One lane of each colour whose counts are to be multiplied, in `plan`.
typedef struct {
    // The first slot of each lane's leaf.
    uint heavy_slot;
    uint light_slot;
    // From the lowest byte: the heavy leaf's lanes, the heavy lane, and the same of the light colour.
    uint lanes;
    // The weight of the rows, at most 2^9.
    uint weight;
} Term;

// The first dimension of a launch is the terms, and the second the sets U.
typedef struct {
    // Where the terms are in `plan`, and how many.
    uint terms;
    uint term_count;
    uint first_set;
    uint end_set;
    // Where `plan` has each set U's line in a colour's matrices. The heavy one has U's weight << 16 too, and
    // that weight is at most 2^8.
    uint heavy_entries;
    uint light_entries;
    // The lines of a matrix of each colour.
    uint heavy_lines;
    uint light_lines;
    // The weight of V, at most 2^4.
    uint weight;
    // Which of `Status.overflowed` to read.
    uint parity;
} Product;

// Adds `value` to the sum at the word `index`, with its carries. No chunk reaches 2^128.
INLINE void add_to_sum(__global Status *status, uint index, ulong value) {
    for (; value != 0 && index < 4; index++) {
        const uint low = (uint)value;
        value = (value >> 32) + (low != 0 && atomic_add(&status->sum[index], low) > ~low);
    }
}

GROUP_KERNEL void multiply(const Product product, __global Status *restrict status,
                           __global const uint *restrict plan, __global const uint *restrict heavy,
                           __global const uint *restrict light) {
    // A thread's sum may pass 2^64 once it has all of its weights, so its two halves are added up apart.
    __local ulong low[GROUP];
    __local ulong high[GROUP];
    if (status->overflowed[product.parity] != 0) return;
    const uint thread = get_local_id(0);
    const uint number = get_global_id(0);
    ulong sum = 0;
    uint weight = 0;
    if (number < product.term_count) {
        const Term term = ((__global const Term *)(plan + product.terms))[number];
        __global const uint *heavy_lane = heavy + (term.heavy_slot * product.heavy_lines + (term.lanes >> 8 & 255));
        __global const uint *light_lane = light + (term.light_slot * product.light_lines + (term.lanes >> 24));
        uint heavy_lanes = term.lanes & 255;
        uint light_lanes = term.lanes >> 16 & 255;
        KEEP_IN_REGISTERS(heavy_lane, heavy_lanes);
        KEEP_IN_REGISTERS(light_lane, light_lanes);
        const uint first = product.first_set + (uint)get_group_id(1) * SETS_PER_THREAD;
        const int sets = min(product.end_set - first, (uint)SETS_PER_THREAD);
        __global const uint *const heavy_entries = plan + (product.heavy_entries + first);
        __global const uint *const light_entries = plan + (product.light_entries + first);
        uint all_bits = 0;
#pragma unroll 4
        for (int set = 0; set < sets; set++) {
            const uint heavy_entry = heavy_entries[set];
            const uint heavy_count = heavy_lane[(heavy_entry & 0xffff) * heavy_lanes];
            const uint light_count = light_lane[light_entries[set] * light_lanes];
            all_bits |= heavy_count | light_count;
            // The first factor is below 2^32 and the product below 2^56, so the sum stays below 2^61.
            sum += (ulong)(heavy_count * (heavy_entry >> 16)) * light_count;
        }
        if (all_bits >> COUNT_BITS != 0) atomic_or(&status->faults, FAULT_LARGE_COUNT);
        weight = term.weight * product.weight;
    }
    // Each is below 2^45, and their sums over the work-group below 2^53.
    low[thread] = (ulong)(uint)sum * weight;
    high[thread] = (sum >> 32) * weight;
    for (uint apart = GROUP / 2; apart > 0; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thread < apart) {
            low[thread] += low[thread + apart];
            high[thread] += high[thread + apart];
        }
    }
    if (thread == 0) {
        add_to_sum(status, 0, (uint)low[0]);
        add_to_sum(status, 1, (low[0] >> 32) + high[0]);
    }
}
