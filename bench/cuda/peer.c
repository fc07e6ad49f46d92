#include "cuda/peer.h"

#include <stdlib.h>

void *peer_address(const operand *matrix, int set, int index) {
    ingot_matrix view = operand_on_device(matrix, set);
    return (char *)view.data + (index * view.batch_stride * ingot_type_size(view.type));
}

gpu_buffer peer_address_list(const trial *run, const operand *matrix) {
    int batch = run->task.batch;
    size_t bytes = (size_t)run->sets * (size_t)batch * sizeof(void *);
    void **addresses = malloc(bytes);
    if (!addresses) {
        bench_fail("out of host memory");
    }
    for (int index = 0; index < run->sets * batch; index++) {
        addresses[index] = peer_address(matrix, index / batch, index % batch);
    }
    gpu_buffer list = gpu_allocate((int64_t)bytes);
    CHECK(cudaMemcpyAsync(list.address, addresses, bytes, cudaMemcpyHostToDevice, gpu.stream));
    gpu_synchronize();
    free(addresses);
    return list;
}
