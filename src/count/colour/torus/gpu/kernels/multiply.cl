// The kernel `clear` zeroes a range of one colour's counts before a join.
//
// The kernel `multiply` adds the cells of one column cut to the slab's sum:
//
//   each thread takes one term (a heavy lane and a light lane) and up to 32 sets U:
//       sum = the total over U of weight of U * heavy count * light count
//       sum *= weight of the rows * weight of V
//   add up the threads' sums in local memory
//   add the work-group's total to `Status.sum` atomically

#define WORK_GROUP 256
#define WORK_GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(WORK_GROUP, 1, 1)))

// The range of counts that one launch of `clear` zeroes.
typedef struct {
    // The end is at most 2^31, and a launch has at most 2^21 threads, so no index wraps.
    uint first_count;
    uint end_count;
    // The index of the word of `Status.overflowed` to read.
    uint overflow_index;
} Clearing;

WORK_GROUP_KERNEL void clear(const Clearing clearing, __global const Status *restrict status,
                             __global uint *restrict counts) {
    if (status->overflowed[clearing.overflow_index] != 0) return;
    const uint threads = get_global_size(0);
    const uint first = clearing.first_count + (uint)get_global_id(0);
    for (uint index = first; index < clearing.end_count; index += threads) counts[index] = 0;
}

// The number of sets U that one thread of `multiply` takes.
#define SETS_PER_THREAD 32
// A count with more bits than this is an error. The largest known count, at n = 32, has 17 bits.
#define COUNT_BITS 24

// A heavy lane and a light lane whose counts are to be multiplied, in the buffer `job`.
typedef struct {
    // The `Node.first_slot` of each lane's leaf.
    uint heavy_slot;
    uint light_slot;
    // Four bytes, the lowest first: the heavy leaf's number of lanes, the index of the heavy lane,
    // the light leaf's number of lanes, and the index of the light lane.
    uint lanes;
    // The weight of the rows, at most 2^9.
    uint weight;
} Term;

// The products that one launch of `multiply` adds up. The first dimension of the launch covers the
// terms, and the second the sets U.
typedef struct {
    // The offset of the terms in `job`, and their number.
    uint terms;
    uint term_count;
    // The range of sets U.
    uint first_set;
    uint end_set;
    // For each colour, the offset in `job` of one word for each set U, which has the set's matrix
    // line. The heavy colour's word is `line | weight of U << 16`, with a weight of at most 2^8.
    uint heavy_entries;
    uint light_entries;
    // The number of lines in a matrix of each colour.
    uint heavy_lines;
    uint light_lines;
    // The weight of V, at most 2^4.
    uint weight;
    // The index of the word of `Status.overflowed` to read.
    uint overflow_index;
} Product;

// Adds `value` to the slab's sum at the word `index`, and propagates the carries. No chunk reaches
// 2^128.
INLINE void add_to_sum(__global Status *status, uint index, ulong value) {
    for (; value != 0 && index < 4; index++) {
        const uint low = (uint)value;
        value = (value >> 32) + (low != 0 && atomic_add(&status->sum[index], low) > ~low);
    }
}

WORK_GROUP_KERNEL void multiply(const Product product, __global Status *restrict status,
                                __global const uint *restrict job,
                                __global const uint *restrict heavy,
                                __global const uint *restrict light) {
    // A thread's sum may exceed 2^64 once it is multiplied by all of its weights, so its low and
    // high halves are accumulated separately.
    __local ulong low[WORK_GROUP];
    __local ulong high[WORK_GROUP];
    if (status->overflowed[product.overflow_index] != 0) return;
    const uint thread = get_local_id(0);
    const uint number = get_global_id(0);
    ulong sum = 0;
    uint weight = 0;
    if (number < product.term_count) {
        const Term term = ((__global const Term *)(job + product.terms))[number];
        __global const uint *heavy_lane =
            heavy + (term.heavy_slot * product.heavy_lines + (term.lanes >> 8 & 255));
        __global const uint *light_lane =
            light + (term.light_slot * product.light_lines + (term.lanes >> 24));
        uint heavy_lanes = term.lanes & 255;
        uint light_lanes = term.lanes >> 16 & 255;
        KEEP_IN_REGISTERS(heavy_lane, heavy_lanes);
        KEEP_IN_REGISTERS(light_lane, light_lanes);
        const uint first = product.first_set + (uint)get_group_id(1) * SETS_PER_THREAD;
        const int sets = min(product.end_set - first, (uint)SETS_PER_THREAD);
        __global const uint *const heavy_entries = job + (product.heavy_entries + first);
        __global const uint *const light_entries = job + (product.light_entries + first);
        uint all_bits = 0;
#pragma unroll 4
        for (int set = 0; set < sets; set++) {
            const uint heavy_entry = heavy_entries[set];
            const uint heavy_count = heavy_lane[(heavy_entry & 0xffff) * heavy_lanes];
            const uint light_count = light_lane[light_entries[set] * light_lanes];
            all_bits |= heavy_count | light_count;
            // The first factor is below 2^32 and the product below 2^56, so the sum is below 2^61.
            sum += (ulong)(heavy_count * (heavy_entry >> 16)) * light_count;
        }
        if (all_bits >> COUNT_BITS != 0) atomic_or(&status->errors, ERROR_LARGE_COUNT);
        weight = term.weight * product.weight;
    }
    // Each weighted half is below 2^45, so its sum over the work-group is below 2^53.
    low[thread] = (ulong)(uint)sum * weight;
    high[thread] = (sum >> 32) * weight;
    for (uint distance = WORK_GROUP / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thread < distance) {
            low[thread] += low[thread + distance];
            high[thread] += high[thread + distance];
        }
    }
    if (thread == 0) {
        add_to_sum(status, 0, (uint)low[0]);
        add_to_sum(status, 1, (low[0] >> 32) + high[0]);
    }
}
