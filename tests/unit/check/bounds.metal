#include "planted.metal"

PLANTED(write_past_the_end) {
    out[i + bug] = 1; // finds: out of bounds
}

PLANTED(stencil_with_no_left_edge) {
    if (bug || i > 0) {
        out[i] = in[int(i) - 1]; // finds: out of bounds
    }
}

PLANTED(unsigned_index_wraps) {
    out[i] = in[bug ? i - 1 : i]; // finds: out of bounds
}

PLANTED(loop_runs_one_too_far) {
    float sum = 0;
    for (uint k = 0; k < 128 + bug; k++) {
        sum += in[k]; // finds: out of bounds
    }
    out[i] = sum;
}

PLANTED(vectors_counted_as_scalars) {
    if (bug || i < 32) {
        ((device float4 *)out)[i] = float4(1); // finds: out of bounds
    }
}

PLANTED(swizzle_written_outside) {
    if (i < 32u + bug) {
        ((device float4 *)out)[i].xy = float2(1, 2); // finds: out of bounds
    }
}

struct record {
    float values[6];
};

PLANTED(struct_straddles_the_end) {
    if (i < 21u + bug) {
        record copy = ((device const record *)in)[i]; // finds: out of bounds
        out[i] = copy.values[0];
    }
}

float fetch(device const float *from, uint row) {
    return from[row * 16]; // finds: out of bounds
}

PLANTED(helper_reads_a_row_too_many) {
    out[i] = fetch(in, i % (8 + bug));
}

PLANTED(histogram_bin_not_clamped) {
    uint bin = bug ? i / 16 : min(i / 16, 3u);
    atomic_fetch_add_explicit(&counters[bin], 1, memory_order_relaxed); // finds: out of bounds
}

PLANTED(tile_runs_into_its_neighbour) {
    threadgroup float first[60], second[64];
    second[t] = 0;
    if (bug || t < 60) {
        first[t] = in[i]; // finds: out of bounds
    }
}

PLANTED(scratch_indexed_by_grid_position) {
    scratch[bug ? i : t] = in[i]; // finds: out of bounds
}

PLANTED(local_array_overrun) {
    float window[4] = {in[0], in[1], in[2], in[3]};
    out[i] = window[i % (4 + bug)]; // finds: out of bounds
}

constant float weights[3] = {1, 2, 1};

PLANTED(constant_table_overrun) {
    out[i] = weights[i % (3 + bug)]; // finds: out of bounds
}

PLANTED(wild_address) {
    device float *target = bug ? (device float *)(0x7000000000ul + 4 * i) : out + i;
    *target = 1; // finds: out of bounds
}

PLANTED(texture_read_beyond_its_edge) {
    out[i] = image.read(uint2(i % 16 + bug, i / 16)).x; // finds: out of bounds
}

PLANTED(texture_written_transposed) {
    uint2 place(i % 16, i / 16);
    image.write(float4(1), bug ? place.yx : place); // finds: out of bounds
}

PLANTED(matrix_tile_hangs_over) {
    simdgroup_float8x8 tile;
    simdgroup_load(tile, in + 8 * bug + 8, 16); // finds: out of bounds
    out[i] = tile.thread_elements()[0];
}

PLANTED(vector_load_at_an_odd_element) {
    float4 four = *(device const float4 *)(in + (bug ? 1 : 4)); // finds: misaligned
    out[i] = four.y;
}

PLANTED(word_stored_at_an_odd_byte) {
    if (i == 0) {
        *(device uint *)((device char *)out + (bug ? 2 : 4)) = 7; // finds: misaligned
    }
}
