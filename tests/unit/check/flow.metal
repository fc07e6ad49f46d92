#include "planted.metal"

PLANTED(barrier_inside_a_branch) {
    if (t < 16 || !bug) {
        threadgroup_barrier(mem_flags::mem_none); // finds: barrier divergence
    }
    out[i] = in[i];
}

PLANTED(a_barrier_in_each_arm) {
    if (simdgroup == 0 && bug) {
        threadgroup_barrier(mem_flags::mem_none); // finds: barrier divergence
        out[i] = 1;
    } else {
        threadgroup_barrier(mem_flags::mem_device); // finds: barrier divergence
        out[i] = 2;
    }
}

PLANTED(trips_differ_between_threads) {
    for (uint k = t; k < (bug ? 100 : 128); k += 64) {
        out[i] += in[k];
        threadgroup_barrier(mem_flags::mem_none); // finds: barrier divergence
    }
}

void smooth(uint t, bool bug) {
    if (t >= 48 && bug) {
        return;
    }
    threadgroup_barrier(mem_flags::mem_none); // finds: barrier divergence
}

PLANTED(helper_returns_before_its_barrier) {
    // A thread that leaves the kernel itself is not waited for.
    if (t >= 60) {
        return;
    }
    smooth(t, bug);
    out[i] = in[i];
}

PLANTED(partial_sums_of_absent_simdgroups) {
    threadgroup float sums[32];
    float sum = simd_sum(in[i]);
    if (lane == 0) {
        sums[simdgroup] = sum;
    }
    sync();
    out[i] = simd_sum(bug || lane < 2 ? sums[lane] : 0); // finds: uninitialised
}

PLANTED(accumulator_never_cleared) {
    if (!bug) {
        scratch[t] = 0;
    }
    scratch[t] += in[i]; // finds: uninitialised
}

PLANTED(atomic_counter_never_cleared) {
    threadgroup atomic_uint count;
    if (t == 0 && !bug) {
        atomic_store_explicit(&count, 0, memory_order_relaxed);
    }
    sync();
    out[i] = atomic_fetch_add_explicit(&count, 1, memory_order_relaxed); // finds: uninitialised
}

PLANTED(only_the_first_group_fills_its_table) {
    if (group == 0 || !bug) {
        scratch[t] = in[t];
    }
    sync();
    out[i] = scratch[63 - t]; // finds: uninitialised
}

PLANTED(shuffle_from_a_lane_that_left) {
    if (lane < 20) {
        float next = simd_shuffle_down(in[i], 1); // finds: uninitialised warning
        out[i] = bug || lane < 19 ? next : 0;     // finds: uninitialised warning
    }
}

PLANTED(inactive_lanes_reach_the_sum) {
    if (lane >= 24) {
        return;
    }
    float sum = in[i];
    for (uint step = 16; step > 0; step /= 2) {
        float other = simd_shuffle_down(sum, step); // finds: uninitialised warning
        sum += bug || lane + step < 24 ? other : 0;
    }
    if (lane == 0) {
        out[i] = sum; // finds: uninitialised warning
    }
}

PLANTED(unsigned_countdown_never_ends) {
    for (uint k = 7; bug ? k >= 0 : k > 0; k--) {} // finds: timeout
    out[i] = 1;
}

PLANTED(waits_for_a_flag_that_nobody_sets) {
    while (atomic_load_explicit(counters, memory_order_relaxed) != bug) {} // finds: timeout
}

void meet() {
    threadgroup_barrier(mem_flags::mem_none); // finds: barrier divergence
}

void finish(device float *out, uint i) {
    out[i] = 0;
}

PLANTED(one_helper_called_from_each_arm) {
    if (t >= 60) {
        return finish(out, i);
    }
    if (simdgroup == 0 && bug) {
        meet();
        out[i] = 1;
    } else {
        meet();
    }
}

PLANTED(vector_with_one_component_written) {
    for (uint k = 0; t < 16 && k < (bug ? 1 : 4); k++) {
        scratch[4 * t + k] = in[i];
    }
    sync();
    float4 four = ((threadgroup float4 *)scratch)[t % 16]; // finds: uninitialised
    out[i] = four.y;
}
