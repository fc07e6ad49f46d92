/* A program's own kernel, in which each thread writes a run of fragments. */
#include <ingot/visibility_buffer.h>

struct fragment_data {
    int2 position;
    float depth;
    uint payload;
};

kernel void write_each(device const fragment_data *all, constant uint &each,
                       constant ingot::visibility_buffer &target,
                       uint writer [[thread_position_in_grid]]) {
    for (uint i = writer * each; i < (writer + 1) * each; i++) {
        ingot::write_fragment(target, all[i].position, all[i].depth, all[i].payload);
    }
}
