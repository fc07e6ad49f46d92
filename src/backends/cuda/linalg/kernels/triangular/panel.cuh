/* What the panel kernels share. Both compute tiles X with X L^T = B: in the factorisation X is L
 * itself, and in the solve each of its rows is a solution.
 *
 * Tile (i, j) is one task, which subtracts X(i, k) L(j, k)^T for all k < j and then substitutes
 * with L(j, j). Each row of tiles counts those that it has finished. A task consumes them as they
 * appear, so later columns do their sums while earlier ones are still being solved: the look-ahead
 * is as deep as there are blocks. When a tile arrives changes no bit of the result.
 *
 * The time of a short panel is that of the chain from each column to the next. A tile on that chain
 * does not wait to be finished: each strip goes on through mailboxes, straight from the registers
 * in which it was solved. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PANEL_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PANEL_CUH

#include "backends/cuda/linalg/kernels/triangular/first_strip.cuh"
#include "backends/cuda/linalg/kernels/triangular/pivots.cuh"
#include "backends/cuda/linalg/kernels/triangular/schedule.cuh"
#include "backends/cuda/linalg/kernels/triangular/tile.cuh"

/* Plain sums start afresh after this many terms, so that their error grows no faster than a blocked
 * BLAS's. */
constexpr int TERMS_PER_SUM = 256;

/* How many tiles are finished in both of the rows that a task reads. */
class Progress {
public:
    /* With no counters, all are. */
    INLINE Progress(const int *own_row, const int *other_row)
        : own_row(own_row), other_row(other_row), finished(own_row == nullptr ? INT32_MAX : 0) {}

    INLINE bool has(int tiles) const { return finished >= tiles; }
    INLINE int of(int tiles) const { return min(finished, tiles); }

    /* For the whole block, with a barrier between any two calls. */
    INLINE void await(int tiles) {
        __shared__ int seen[2];
        if (has(tiles)) {
            return;
        }
        if (const int warp = uniform(warp_index()); warp < 2) {
            const int count = await_count(warp == 0 ? own_row : other_row, tiles);
            if (lane_index() == 0) {
                seen[warp] = count;
            }
        }
        __syncthreads();
        finished = uniform(min(seen[0], seen[1]));
    }

private:
    const int *own_row;
    const int *other_row;
    int finished;
};

/* Ends a task that has stored a tile. The last warp pays for the fence, while the first one claims
 * the next task. */
INLINE void publish(int *counter) {
    __syncthreads();
    if (counter != nullptr && thread_index() == TILE_THREADS - 1) {
        increment_release(counter);
    }
}

/* A tile of mailboxes, or none. Those of neighbouring rows are neighbours. */
template <class T> struct Mail {
    static constexpr int PACKETS = STRIP / PACKET<T>;
    Packet<T> *first;

    INLINE explicit operator bool() const { return first != nullptr; }

    INLINE void send(int strip, int row, const T (&values)[STRIP]) const {
#pragma unroll
        for (int index = 0; index < PACKETS; index++) {
            post(mailbox(strip, row) + (index * TILE_ORDER), packet_of(values, index * PACKET<T>));
        }
    }

    /* For a whole warp. Rows above `first_row` were not sent, and get a copy of that one. */
    INLINE void receive(int strip, int row, int first_row, SharedTile<T> &shared) const {
        Inbox<T, PACKETS, TILE_ORDER>().collect(
            mailbox(strip, max(row, first_row)), [&](int index, Packet<T> packet) {
                packet_at(&shared[row][(strip * STRIP) + (index * PACKET<T>)]) = packet;
            });
    }

    INLINE Packet<T> *mailbox(int strip, int row) const {
        return &first[(strip * PACKETS * TILE_ORDER) + row];
    }
};

/* A whole block's way to receive a strip. */
template <class T> class StripInbox {
public:
    INLINE void look(Mail<T> mail, int strip) { inbox.look(own_mailbox(mail, strip)); }

    /* Ends with a barrier. */
    INLINE void collect(Mail<T> mail, int strip, Rows<T> target) {
        T *first = &target[thread_index() % TILE_ORDER][thread_index() / TILE_ORDER * PACKET<T>];
        inbox.collect(own_mailbox(mail, strip), [&](int index, Packet<T> packet) {
            packet_at(&first[index * AT_ONCE * PACKET<T>]) = packet;
        });
        __syncthreads();
    }

private:
    static constexpr int AT_ONCE = TILE_THREADS / TILE_ORDER;

    INLINE static Packet<T> *own_mailbox(Mail<T> mail, int strip) {
        return mail.mailbox(strip, 0) + thread_index();
    }

    Inbox<T, Mail<T>::PACKETS / AT_ONCE, TILE_THREADS> inbox;
};

/* When the whole block sums, a warp takes one strip of half the rows. */
template <class T> struct WarpRows {
    Rows<T> blocks[2];

    INLINE explicit WarpRows(Rows<T> rows)
        : blocks{rows.from(first_row(), 0), rows.from(first_row() + STRIP, 0)} {}

    INLINE static int first_row() { return warp_index() / TILE_STRIPS * 2 * STRIP; }
    INLINE static int column() { return warp_index() % TILE_STRIPS * STRIP; }
};

/* Subtracts from a block of rows all strips up to the one at `column`, which is handed over. */
template <class T, class Memory>
INLINE void update_next_strip(Memory &memory, Rows<T> solved, int row, int column, Part part,
                              bool is_first) {
    const int next = column + STRIP;
    const Rows<T> own[1] = {solved.from(row, 0)};
    const Rows<T> other = rows_of(memory.triangle).from(next, 0);
    const Rows<T> target[1] = {rows_of(memory.tile).from(row, 0)};
    if (is_first) {
        if (column == 0) {
            take_over<TILE_THREADS>();
        }
        subtract_first_strips(own, other, max(column, int{STRIP}), target, next,
                              part == LOWER ? row : NOTHING_ASIDE);
        if (column == 0) {
            return;
        }
    }
    Sums<T, 1> sums;
    add_strips(sums, own, other, is_first ? 0 : column);
    if (part == WHOLE) {
        sums.add_late_strip(own, other, column, take_over<TILE_THREADS>);
    } else {
        take_over<TILE_THREADS>();
        sums.add_strip(own, other, column);
    }
    sums.retire(target, next);
}

/* Finishes a part of the tile, strip by strip. The first four warps call lead(warp, strip), which
 * puts that strip in `solved` and calls hand_over(). The other four bring the next strip up to
 * date, a block of rows each, and have all but the last of its products done by then. `is_first`
 * says that the tile is in a factor's first column. */
template <class T, class Memory, class Lead>
INLINE void sweep_strips(Memory &memory, Rows<T> solved, int columns, Part part, bool is_first,
                         Lead lead) {
    const int warp = uniform(warp_index());
    const int row = (warp - TILE_STRIPS) * STRIP;
#pragma unroll 1
    for (int column = 0; column < columns; column += STRIP) {
        const int next = column + STRIP;
        if (warp < TILE_STRIPS) {
            lead(warp, column / STRIP);
        } else if (next < columns && row - next >= part) {
            update_next_strip(memory, solved, row, column, part, is_first);
        } else {
            take_over<TILE_THREADS>();
        }
        __syncthreads();
    }
}

/* Finishes loading L(j, j), with ones on its diagonal from `order` on. Returns whether that is
 * inverted. */
template <class T>
INLINE bool finish_triangle(TileLoad<T> &load, SharedTile<T> &shared, int order) {
    load.finish(shared);
    __syncthreads();
    const bool inverted = invert_diagonal(rows_of(shared), order);
    __syncthreads();
    return inverted;
}

#endif
