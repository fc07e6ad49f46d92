/* A block's side of a chain_schedule, and the two ways in which its steps speak. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_SCHEDULE_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_SCHEDULE_CUH

#include "backends/cuda/linalg/kernels/triangular/view.cuh"

/* A team of one block. */
struct Block {
    INLINE static int size() { return 1; }
    INLINE static int rank() { return 0; }
    INLINE static void barrier() { __syncthreads(); }
    template <class T> INLINE static T *in_member(T *shared, int /*rank*/) { return shared; }
};

#if __CUDA_ARCH__ >= 900
struct Cluster {
    INLINE static int size() { return static_cast<int>(__clusterSizeInBlocks()); }
    INLINE static int rank() { return static_cast<int>(__clusterRelativeBlockRank()); }

    INLINE static void barrier() {
        if (size() == 1) {
            __syncthreads();
        } else {
            asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::
                             : "memory");
        }
    }

    /* The same place in the shared memory of another block. */
    template <class T> INLINE static T *in_member(T *shared, int rank) {
        return size() == 1 ? shared : static_cast<T *>(__cluster_map_shared_rank(shared, rank));
    }
};
#else
using Cluster = Block;
#endif

template <class Team> struct Task {
    int64_t chain = blockIdx.x / Team::size();
    int step = -1;

    /* Moves on to the team's next task, if there is one. Each call must follow a barrier of the
     * team, and is one too if there is a task. */
    INLINE bool advance(const chain_schedule &schedule) {
        __shared__ unsigned claimed;
        if (schedule.ticket == nullptr) {
            if (++step == schedule.steps) {
                step = 0;
                chain += gridDim.x / Team::size();
            }
            if (chain >= schedule.chains) {
                return false;
            }
            Team::barrier();
            return true;
        }
        if (thread_index() == 0 && Team::rank() == 0) {
            const unsigned ticket = atomicAdd(schedule.ticket, 1U);
#pragma unroll 1
            for (int rank = 0; rank < Team::size(); rank++) {
                *Team::in_member(&claimed, rank) = ticket;
            }
        }
        Team::barrier();
        const unsigned ticket = uniform(claimed);
        chain = ticket % static_cast<unsigned>(schedule.chains);
        step = static_cast<int>(ticket / static_cast<unsigned>(schedule.chains));
        return step < schedule.steps;
    }

    /* The chain's signals from byte `offset` on, or NULL if there are none. */
    template <class T> INLINE T *signals(const chain_schedule &schedule, int64_t offset) const {
        if (schedule.signals == nullptr) {
            return nullptr;
        }
        return reinterpret_cast<T *>(schedule.signals + (chain * schedule.signal_bytes_per_chain) +
                                     offset);
    }
};

/* A whole warp polls until `arrived()` in every lane. It leaves as one: lanes that left on their
 * own would stay apart, and shuffle several times slower.
 *
 * No wait lasts a second unless something has overwritten the signals, and then a failed command is
 * better than a hung GPU: the limit is half a minute or so of polls. */
template <class Condition> INLINE void spin_until(Condition arrived) {
    constexpr int POLL_LIMIT = 1 << 26;
    int polls = 0;
#pragma unroll 1
    do {
        if (polls++ == POLL_LIMIT) {
            __trap();
        }
    } while (!__all_sync(ALL_LANES, arrived()));
}

/* A counter tells of data elsewhere, at the price of a fence and a second trip to L2. Returns the
 * count, once it is at least `needed`. */
INLINE int await_count(const int *counter, int needed) {
    int count = 0;
    spin_until([&] {
        count = load_acquire(counter);
        return count >= needed;
    });
    return count;
}

/* A mailbox is a packet that is its own flag, so it crosses in one store and one load. Each half of
 * it is empty while its high word is zero. That word is sent as its difference from a signalling
 * NaN's, which no arithmetic produces. */
template <class T> INLINE uint4 toggled(uint4 bits) {
    constexpr unsigned SIGNALLING = sizeof(T) == sizeof(float) ? 0xFFA5A5A5U : 0xFFF5A5A5U;
    return {bits.x, bits.y ^ SIGNALLING, bits.z, bits.w ^ SIGNALLING};
}

/* Only for results of arithmetic. */
template <class T> INLINE void post(Packet<T> *mailbox, Packet<T> packet) {
    uint4 bits;
    memcpy(&bits, &packet, sizeof bits);
    store_relaxed(mailbox, toggled<T>(bits));
}

/* What a lane has seen of `Count` mailboxes that lie `Stride` apart. */
template <class T, int Count, int Stride> class Inbox {
public:
    /* Only starts the loads, so that a first look can travel while the warp does something else. */
    INLINE void look(const Packet<T> *first) {
#pragma unroll
        for (int index = 0; index < Count; index++) {
            bits[index] = load_relaxed(&first[index * Stride]);
        }
    }

    /* For the whole warp. Calls use(index, packet) once all have been posted. */
    template <class Use> INLINE void collect(const Packet<T> *first, Use use) {
        if (!__all_sync(ALL_LANES, is_full())) {
            spin_until([&] {
                look(first);
                return is_full();
            });
        }
#pragma unroll
        for (int index = 0; index < Count; index++) {
            const uint4 plain = toggled<T>(bits[index]);
            Packet<T> packet;
            memcpy(&packet, &plain, sizeof packet);
            use(index, packet);
        }
    }

private:
    INLINE bool is_full() const {
        unsigned least = 1;
#pragma unroll
        for (int index = 0; index < Count; index++) {
            least = min(least, min(bits[index].y, bits[index].w));
        }
        return least != 0;
    }

    uint4 bits[Count] = {};
};

#endif
