#include "planted.metal"

PLANTED(read_before_the_barrier) {
    scratch[t] = 0;
    sync();
    scratch[t] = in[i]; // finds: data race
    if (!bug) {
        sync();
    }
    out[i] = scratch[63 - t]; // finds: data race
}

PLANTED(tile_overwritten_while_it_is_read) {
    float sum = 0;
    for (uint k = 0; k < 2; k++) {
        scratch[t] = in[k * 64 + t]; // finds: data race
        sync();
        sum += scratch[(t + 32) % 64]; // finds: data race
        if (!bug) {
            sync();
        }
    }
    out[i] = sum;
}

PLANTED(two_simdgroups_write_one_slot) {
    if (lane == 0) {
        scratch[bug ? 0 : simdgroup] = in[i]; // finds: data race
    }
}

PLANTED(barrier_with_no_flags) {
    scratch[t] = 0;
    sync();
    scratch[t] = in[i]; // finds: data race
    threadgroup_barrier(bug ? mem_flags::mem_none : mem_flags::mem_threadgroup);
    out[i] = scratch[t ^ 32]; // finds: data race
}

PLANTED(barrier_that_leaves_device_memory_out) {
    out[i] = in[i]; // finds: data race
    threadgroup_barrier(bug ? mem_flags::mem_threadgroup : mem_flags::mem_device);
    scratch[t] = out[i ^ 32]; // finds: data race
}

PLANTED(simdgroup_barrier_for_a_whole_group) {
    scratch[t] = 0;
    sync();
    scratch[t] = in[i]; // finds: data race
    if (bug) {
        simdgroup_barrier(mem_flags::mem_threadgroup);
    } else {
        sync();
    }
    out[i] = scratch[t ^ 32]; // finds: data race
}

PLANTED(groups_add_without_atomics) {
    if (t == 0) {
        out[bug ? 0 : group] += in[i]; // finds: data race
    }
}

PLANTED(barrier_taken_to_order_groups) {
    out[i] = in[i]; // finds: data race
    threadgroup_barrier(mem_flags::mem_device);
    scratch[t] = out[i ^ (bug ? 64 : 32)]; // finds: data race
}

PLANTED(stencil_in_place) {
    device const float *source = bug ? out : in;
    if (t == 0) {
        float neighbour = source[64 - i]; // finds: data race
        out[i] = neighbour;               // finds: data race
    }
}

PLANTED(counter_cleared_by_a_plain_store) {
    if (i == 0 && bug) {
        *(device uint *)counters = 0; // finds: data race
    }
    if (lane == 0) {
        atomic_fetch_add_explicit(counters, 1, memory_order_relaxed); // finds: data race
    }
}

PLANTED(bytes_written_as_words) {
    if (lane == 0 && bug) {
        *(device uint *)out |= 1u << (i / 4); // finds: data race
    } else if (lane == 0) {
        ((device uchar *)out)[i / 32] |= 1;
    }
}

PLANTED(many_read_what_one_then_writes) {
    float seen = group == 0 ? out[0] : 0; // finds: data race
    if (!bug) {
        threadgroup_barrier(mem_flags::mem_device);
    }
    simdgroup_barrier(mem_flags::mem_device);
    if (i == 63) {
        out[0] = seen + 1; // finds: data race
    }
}

PLANTED(two_groups_write_one_pixel) {
    image.write(float4(in[i]), uint2(t % 16, (bug ? t : i) / 16)); // finds: data race
}

PLANTED(last_group_reads_without_a_fence) {
    if (t != 0) {
        return;
    }
    out[group] = in[i]; // finds: data race
    memory_order order = bug ? memory_order_relaxed : memory_order_seq_cst;
    atomic_thread_fence(mem_flags::mem_device, order);
    if (atomic_fetch_add_explicit(counters, 1, memory_order_relaxed) == 1) {
        atomic_thread_fence(mem_flags::mem_device, order);
        out[2] = out[1 - group]; // finds: data race
    }
}

PLANTED(reduction_trusts_lockstep) {
    scratch[t] = in[i];
    sync();
    for (uint step = 16; step > 0; step /= 2) {
        if (lane < step) {
            scratch[t] += scratch[t + step]; // finds: lockstep
        }
        if (!bug) {
            simdgroup_barrier(mem_flags::mem_threadgroup);
        }
    }
}

PLANTED(lane_zero_broadcasts_through_memory) {
    if (lane == 0) {
        scratch[simdgroup] = in[i]; // finds: lockstep
    }
    if (!bug) {
        simdgroup_barrier(mem_flags::mem_threadgroup);
    }
    out[i] = scratch[simdgroup]; // finds: lockstep
}

PLANTED(fences_that_reach_only_the_group) {
    // The second group starts once the first has counted itself.
    thread_scope scope = bug ? thread_scope_threadgroup : thread_scope_device;
    if (t == 0) {
        while (atomic_load_explicit(counters, memory_order_relaxed) != group) {}
        atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst, scope);
        out[0] = group; // finds: data race
        atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst, scope);
        atomic_fetch_add_explicit(counters, 1, memory_order_relaxed);
    }
}
