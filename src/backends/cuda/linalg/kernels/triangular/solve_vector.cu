/* The triangular solve with one right-hand side, as one launch.
 *
 * A block takes 64 unknowns. It streams their tiles from the left, one tile ahead of the solution
 * that earlier blocks post, and then one warp substitutes with the diagonal tile. The time is that
 * of the chain from block to block, so the solution travels by mailbox: through shared memory
 * within a cluster, and through L2 beyond it. */
#include "backends/cuda/linalg/kernels/triangular/panel.cuh"

namespace {

template <class T> constexpr int TILE_PACKETS = TILE_ORDER / PACKET<T>;

template <class T> struct alignas(16) VectorMemory {
    SharedTile<T> triangle;
    T partial_sums[CHUNK_PACKETS][TILE_ORDER + PACKET<T>];
    T solution[2][TILE_ORDER]; /* of even and odd tiles */
    Packet<T> mailboxes[LARGEST_TEAM][TILE_PACKETS<T>];
};

/* One right-hand side's solution, as the block that solves tile `own` of it sees it. A warp moves
 * a tile of it, a packet to a lane. */
template <class T> struct Solution {
    T *first;
    int64_t stride;
    int64_t order;
    int own;
    Packet<T> *near_mailboxes;
    Packet<T> *far_mailboxes; /* NULL if one team does all the tiles */

    INLINE Packet<T> get(int tile) const {
        const int index = (tile * TILE_PACKETS<T>)+(lane_index() % TILE_PACKETS<T>);
        const bool is_near = tile >= uniform(own - Cluster::rank());
        const int near_index = index - ((own - Cluster::rank()) * TILE_PACKETS<T>);
        Packet<T> packet;
        if (is_near || far_mailboxes != nullptr) {
            Inbox<T, 1, 0>().collect(is_near ? &near_mailboxes[near_index] : &far_mailboxes[index],
                                     [&](int, Packet<T> posted) { packet = posted; });
            return packet;
        }
#pragma unroll
        for (int element = 0; element < PACKET<T>; element++) {
            packet.at[element] = first[((int64_t{index} * PACKET<T>)+element) * stride];
        }
        return packet;
    }

    INLINE void set(Packet<T> packet) const {
        const int index = (own * TILE_PACKETS<T>)+thread_index();
#pragma unroll 1
        for (int rank = Cluster::rank() + 1; rank < Cluster::size(); rank++) {
            post(Cluster::in_member(near_mailboxes, rank) +
                     (Cluster::rank() * TILE_PACKETS<T>)+thread_index(),
                 packet);
        }
        if (far_mailboxes != nullptr) {
            post(&far_mailboxes[index], packet);
        }
#pragma unroll
        for (int element = 0; element < PACKET<T>; element++) {
            const int64_t unknown = (int64_t{index} * PACKET<T>)+element;
            store_if(unknown < order, &first[unknown * stride], packet.at[element]);
        }
    }
};

/* Leaves in `partial_sums` the products of the tiles left of the diagonal with the solution. */
template <class T>
INLINE void sum_earlier_tiles(VectorMemory<T> &memory, Tile<T> rows, const Solution<T> &x) {
    const bool polls = uniform(warp_index()) == 0;
    T sums[PATCH_ROWS] = {};
    Patch<T> next[TILE_CHUNKS<T>] = {};
#pragma unroll 1
    for (int tile = -1; tile < x.own; tile++) {
        Packet<T> current[TILE_CHUNKS<T>][PATCH_ROWS];
#pragma unroll
        for (int chunk = 0; chunk < TILE_CHUNKS<T>; chunk++) {
            next[chunk].for_each_row(
                rows, [&](int row, Packet<T> packet) { current[chunk][row] = packet; });
            if (tile + 1 < x.own) {
                next[chunk].fetch(rows);
            }
        }
        if (tile < 0) {
            continue;
        }
        T *solution = memory.solution[tile % 2];
        if (polls) {
            const Packet<T> packet = x.get(tile);
            if (lane_index() < TILE_PACKETS<T>) {
                packet_at(&solution[lane_index() * PACKET<T>]) = packet;
            }
        }
        __syncthreads();
#pragma unroll
        for (int chunk = 0; chunk < TILE_CHUNKS<T>; chunk++) {
            const Packet<T> known = packet_at(&solution[(chunk * CHUNK_COLUMNS<T>)+rows.column()]);
#pragma unroll
            for (int index = 0; index < PATCH_ROWS * PACKET<T>; index++) {
                const int row = index % PATCH_ROWS;
                const int k = index / PATCH_ROWS;
                sums[row] = fma(current[chunk][row].at[k], known.at[k], sums[row]);
            }
        }
    }
#pragma unroll
    for (int row = 0; row < PATCH_ROWS; row += PACKET<T>) {
        packet_at(&memory.partial_sums[rows.column() / PACKET<T>][rows.row(row)]) =
            packet_of(sums, row);
    }
}

template <class T> INLINE T total_of_row(const VectorMemory<T> &memory, int row) {
    T totals[4];
#pragma unroll
    for (int part = 0; part < CHUNK_PACKETS; part++) {
        const T sum = memory.partial_sums[part][row];
        totals[part % 4] = part < 4 ? sum : totals[part % 4] + sum;
    }
    return (totals[0] + totals[1]) + (totals[2] + totals[3]);
}

/* A warp substitutes with the diagonal tile, lane i holding rows i and i + 32 in `rest`. Every lane
 * solves each small block on the diagonal for itself, so the chain has one shuffle for a block. */
template <class T> INLINE void substitute_tile(VectorMemory<T> &memory, T (&rest)[2]) {
    constexpr int GROUP = 4;
    const Rows<T> triangle = rows_of(memory.triangle);
#pragma unroll
    for (int first = 0; first < TILE_ORDER; first += GROUP) {
        T own_rows[2][GROUP];
        load_row(own_rows[0], &triangle[lane_index()][first]);
        load_row(own_rows[1], &triangle[lane_index() + WARP_LANES][first]);
        T x[GROUP];
#pragma unroll
        for (int k = 0; k < GROUP; k++) {
            x[k] = __shfl_sync(ALL_LANES, rest[first / WARP_LANES], (first + k) % WARP_LANES);
        }
        substitute(x, triangle.from(first, first), [&](int k, T known) {
            rest[0] = fma(-own_rows[0][k], known, rest[0]);
            rest[1] = fma(-own_rows[1][k], known, rest[1]);
        });
        if (lane_index() == 0) {
            store_row(&memory.solution[0][first], x);
        }
    }
}

/* The same for a triangle whose diagonal was not inverted. */
template <class T> INLINE void divide_tile(VectorMemory<T> &memory, T (&rest)[2]) {
#pragma unroll 1
    for (int k = 0; k < TILE_ORDER; k++) {
        const T held = __shfl_sync(ALL_LANES, k < WARP_LANES ? rest[0] : rest[1], k);
        const T known = held / memory.triangle[k][k];
        rest[0] = fma(-memory.triangle[lane_index()][k], known, rest[0]);
        rest[1] = fma(-memory.triangle[lane_index() + WARP_LANES][k], known, rest[1]);
        if (lane_index() == 0) {
            memory.solution[0][k] = known;
        }
    }
}

template <class T>
INLINE void solve_tile(VectorMemory<T> &memory, const triangular_system &system, int64_t matrix,
                       int64_t side, const Solution<T> &x) {
    TileLoad<T> triangle(Tile<T>(system.a, matrix, x.own, x.own));
    const int order = tile_extent(x.order, x.own);
    const bool substitutes = uniform(warp_index()) == 0;
    T rest[2] = {};
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int row = lane_index() + (half * WARP_LANES);
        load_if(substitutes && row < order, rest[half],
                element_of<T>(system.b.matrix, matrix, side, (int64_t{x.own} * TILE_ORDER) + row));
    }
    const bool inverted =
        finish_triangle(triangle, memory.triangle, system.unit_diagonal ? 0 : order);
    sum_earlier_tiles(memory, Tile<T>(system.a, matrix, x.own, 0), x);
    __syncthreads();
    if (!substitutes) {
        return;
    }
#pragma unroll
    for (int half = 0; half < 2; half++) {
        rest[half] = fma(static_cast<T>(system.alpha), rest[half],
                         -total_of_row(memory, lane_index() + (half * WARP_LANES)));
    }
    if (inverted) {
        substitute_tile(memory, rest);
    } else {
        divide_tile(memory, rest);
    }
    __syncwarp();
    if (lane_index() < TILE_PACKETS<T>) {
        x.set(packet_at(&memory.solution[0][lane_index() * PACKET<T>]));
    }
}

template <class T> INLINE void solve_vector(const solve_parameters &solve) {
    __shared__ VectorMemory<T> memory;
    const triangular_system &system = solve.system;
    const ingot_matrix &x = system.x.matrix;
    Packet<T> *mailboxes = memory.mailboxes[0];
    follow_earlier_kernels();
    for (Task<Cluster> task;;) {
        __syncwarp();
        Cluster::barrier();
        if (thread_index() < LARGEST_TEAM * TILE_PACKETS<T>) {
            mailboxes[thread_index()] = {};
        }
        if (!task.advance(solve.schedule)) {
            return;
        }
        const int64_t matrix = task.chain / x.rows;
        const int64_t side = task.chain % x.rows;
        const int tile = uniform((task.step * Cluster::size()) + Cluster::rank());
        if (tile < tile_count(x.columns)) {
            solve_tile(memory, system, matrix, side,
                       {element_of<T>(x, matrix, side, 0), x.column_stride, x.columns, tile,
                        mailboxes, task.signals<Packet<T>>(solve.schedule, 0)});
        }
    }
}

} // namespace

TYPED_KERNELS(solve_vector, solve_parameters, TILE_THREADS, 2)
