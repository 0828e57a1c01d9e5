// All that differs between devices: how the 32 threads of a work-group, a *warp*, pass words to one another.
//
// The host defines FORM_PTX, FORM_SUBGROUPS or FORM_LOCAL_MEMORY. Every thread of a warp must make each of
// these calls together.

#define WARP 32
#define INLINE static inline __attribute__((always_inline))

typedef struct {
    // The number of this thread, from 0 to 31.
    uint thread;
    // A word for each thread. Only the form that has no shuffles uses it.
    __local uint *exchange;
} Warp;

#if defined(FORM_SUBGROUPS) && defined(cl_intel_required_subgroup_size)
#define WARP_KERNEL \
    __kernel __attribute__((reqd_work_group_size(WARP, 1, 1), intel_reqd_sub_group_size(WARP)))
#else
#define WARP_KERNEL __kernel __attribute__((reqd_work_group_size(WARP, 1, 1)))
#endif

// Each form has these:
//
//   thread_number()              this thread's number
//   is_one_warp()                whether the compiler has put the whole work-group in one subgroup
//   sync_warp(warp)              makes what each thread has written to local memory visible to the others
//   vote_zero(warp, word)        a bit for each thread whose `word` is 0
//   shuffle_from(warp, word, t)  the `word` of thread t modulo 32
//   shuffle_xor(warp, word, x)   the `word` of the thread whose number differs in the bits `x`

#if defined(FORM_PTX)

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
    uint taken;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(taken) : "r"(word), "r"(from));
    return taken;
}

INLINE uint shuffle_xor(Warp warp, uint word, uint bits) {
    uint taken;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(taken) : "r"(word), "r"(bits));
    return taken;
}

#elif defined(FORM_SUBGROUPS)

INLINE uint thread_number(void) { return get_sub_group_local_id(); }

INLINE bool is_one_warp(void) { return get_num_sub_groups() == 1; }

INLINE void sync_warp(Warp warp) { barrier(CLK_LOCAL_MEM_FENCE); }

INLINE uint vote_zero(Warp warp, uint word) { return sub_group_ballot(word == 0).x; }

INLINE uint shuffle_from(Warp warp, uint word, uint from) {
    return sub_group_shuffle(word, from % WARP);
}

INLINE uint shuffle_xor(Warp warp, uint word, uint bits) { return sub_group_shuffle_xor(word, bits); }

#elif defined(FORM_LOCAL_MEMORY)

INLINE uint thread_number(void) { return get_local_id(0); }

INLINE bool is_one_warp(void) { return true; }

INLINE void sync_warp(Warp warp) { barrier(CLK_LOCAL_MEM_FENCE); }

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

// The rest are plain C on other devices. NVIDIA's compiler would turn that C into branches, or central_moment a
// function of three inputs over several instructions.

#if defined(FORM_PTX)

#define LOGIC(function, a, b, c)                                                 \
    ({                                                                           \
        uint result;                                                             \
        __asm__("lop3.b32 %0, %1, %2, %3, %4;"                                   \
                : "=r"(result)                                                   \
                : "r"(a), "r"(b), "r"(c), "n"(function(0xf0, 0xcc, 0xaa) & 0xff)); \
        result;                                                                  \
    })

// Keeps the compiler from working these two out again in every round of a loop.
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

#define KEEP_IN_REGISTERS(pointer, word)

// Stores `value` if `zero` is 0 and `index` is before `end`.
INLINE void store_global_if(uint zero, uint index, uint end, __global uint2 *to, uint2 value) {
    if (zero == 0 && index < end) *to = value;
}

// Stores `value` at `index` if `zero` is 0. Otherwise it may overwrite the place `unread`.
INLINE void store_local_if(uint zero, __local uint2 *all, uint index, uint unread, uint2 value) {
    if (zero == 0) all[index] = value;
}

// Adds `value` atomically, if the top byte of `word` is not 0.
INLINE void add_if_top_byte(uint word, __global uint *to, uint value) {
    if (value != 0 && word >= 0x1000000) atomic_add(to, value);
}

#endif
