// Warp primitives, which are the only code that differs between devices.
//
// A warp is a work-group of 32 threads. The host defines VARIANT_PTX, VARIANT_SUBGROUPS or
// VARIANT_LOCAL_MEMORY to choose how those threads exchange 32-bit words. All the threads of a warp
// must call each function that takes a `Warp` together.

#define WARP 32
#define INLINE static inline __attribute__((always_inline))

// One thread's view of its warp.
typedef struct {
    // The number of this thread, from 0 to 31.
    uint thread;
    // One word for each thread. Only the local-memory variant uses this array.
    __local uint *exchange;
} Warp;

#if defined(VARIANT_SUBGROUPS) && defined(cl_intel_required_subgroup_size)
#define WARP_KERNEL \
    __kernel __attribute__((reqd_work_group_size(WARP, 1, 1), intel_reqd_sub_group_size(WARP)))
#else
#define WARP_KERNEL __kernel __attribute__((reqd_work_group_size(WARP, 1, 1)))
#endif

// Each variant defines these functions:
//
//   thread_number()              returns this thread's number
//   is_one_warp()                returns whether the whole work-group is in one subgroup
//   sync_warp(warp)              makes each thread's writes to local memory visible to the others
//   vote_zero(warp, word)        returns a mask of the threads whose `word` is 0
//   shuffle_from(warp, word, t)  returns the `word` of thread t modulo 32
//   shuffle_xor(warp, word, x)   returns the `word` of the thread whose number is this one's XOR x

#if defined(VARIANT_PTX)

INLINE uint thread_number(void) { return get_local_id(0); }

INLINE bool is_one_warp(void) { return true; }

INLINE void sync_warp(Warp warp) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }

INLINE uint vote_zero(Warp warp, uint word) {
    uint votes;
    __asm__ volatile("{ .reg .pred p; setp.eq.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                     : "=r"(votes)
                     : "r"(word));
    return votes;
}

INLINE uint shuffle_from(Warp warp, uint word, uint from) {
    uint received;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;"
                     : "=r"(received)
                     : "r"(word), "r"(from));
    return received;
}

INLINE uint shuffle_xor(Warp warp, uint word, uint bits) {
    uint received;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;"
                     : "=r"(received)
                     : "r"(word), "r"(bits));
    return received;
}

#elif defined(VARIANT_SUBGROUPS)

INLINE uint thread_number(void) { return get_sub_group_local_id(); }

INLINE bool is_one_warp(void) { return get_num_sub_groups() == 1; }

INLINE void sync_warp(Warp warp) { barrier(CLK_LOCAL_MEM_FENCE); }

INLINE uint vote_zero(Warp warp, uint word) { return sub_group_ballot(word == 0).x; }

INLINE uint shuffle_from(Warp warp, uint word, uint from) {
    return sub_group_shuffle(word, from % WARP);
}

INLINE uint shuffle_xor(Warp warp, uint word, uint bits) {
    return sub_group_shuffle_xor(word, bits);
}

#elif defined(VARIANT_LOCAL_MEMORY)

INLINE uint thread_number(void) { return get_local_id(0); }

INLINE bool is_one_warp(void) { return true; }

INLINE void sync_warp(Warp warp) { barrier(CLK_LOCAL_MEM_FENCE); }

// Writes each thread's `word` to `warp.exchange`, once all threads have read the previous words.
INLINE void publish(Warp warp, uint word) {
    sync_warp(warp);
    warp.exchange[warp.thread] = word;
    sync_warp(warp);
}

INLINE uint vote_zero(Warp warp, uint word) {
    publish(warp, (uint)(word == 0) << warp.thread);
    const uint16 all = vload16(0, warp.exchange) | vload16(1, warp.exchange);
    const uint4 quarters = all.lo.lo | all.lo.hi | all.hi.lo | all.hi.hi;
    return quarters.x | quarters.y | quarters.z | quarters.w;
}

INLINE uint shuffle_from(Warp warp, uint word, uint from) {
    publish(warp, word);
    return warp.exchange[from % WARP];
}

INLINE uint shuffle_xor(Warp warp, uint word, uint bits) {
    return shuffle_from(warp, word, warp.thread ^ bits);
}

#endif

// The remaining operations are ordinary C, except in the PTX variant. NVIDIA's compiler would turn
// that C into branches, or use several instructions for one bitwise function of three inputs. The C
// definitions, after `#else`, document what each operation does.

#if defined(VARIANT_PTX)

#define LOGIC(function, a, b, c)                                                 \
    ({                                                                           \
        uint result;                                                             \
        __asm__("lop3.b32 %0, %1, %2, %3, %4;"                                   \
                : "=r"(result)                                                   \
                : "r"(a), "r"(b), "r"(c), "n"(function(0xf0, 0xcc, 0xaa) & 0xff)); \
        result;                                                                  \
    })

#define KEEP_IN_REGISTERS(pointer, word) __asm__ volatile("" : "+l"(pointer), "+r"(word))

INLINE void store_global_if(uint zero, uint index, uint end, __global uint2 *to, uint2 value) {
    __asm__ volatile("{ .reg .pred p; setp.eq.u32 p, %0, 0; setp.lt.and.u32 p, %1, %2, p;"
                     " @p st.global.v2.u32 [%3], {%4, %5}; }"
                     :
                     : "r"(zero), "r"(index), "r"(end), "l"(to), "r"(value.x), "r"(value.y));
}

INLINE void store_local_if(uint zero, __local uint2 *all, uint index, uint unread, uint2 value) {
    all[zero == 0 ? index : unread] = value;
}

INLINE void add_if_top_byte(uint word, __global uint *to, uint value) {
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; setp.ge.and.u32 p, %2, 0x1000000, p;"
                     " @p red.global.add.u32 [%0], %1; }"
                     :
                     : "l"(to), "r"(value), "r"(word));
}

#else

// Applies a bitwise `function` to three words.
#define LOGIC(function, a, b, c) function(a, b, c)

// Keeps NVIDIA's compiler from recomputing `pointer` and `word` in every iteration of a loop.
#define KEEP_IN_REGISTERS(pointer, word)

// Stores `value` at `to` if `zero` is 0 and `index` is less than `end`.
INLINE void store_global_if(uint zero, uint index, uint end, __global uint2 *to, uint2 value) {
    if (zero == 0 && index < end) *to = value;
}

// Stores `value` in `all[index]` if `zero` is 0. Otherwise it may overwrite `all[unread]`.
INLINE void store_local_if(uint zero, __local uint2 *all, uint index, uint unread, uint2 value) {
    if (zero == 0) all[index] = value;
}

// Adds `value` to `*to` atomically, if the top byte of `word` is not 0.
INLINE void add_if_top_byte(uint word, __global uint *to, uint value) {
    if (value != 0 && word >= 0x1000000) atomic_add(to, value);
}

#endif
