/* The peer: NVIDIA's driver, called directly. Each call ends the program if it fails. */
#ifndef INGOT_BENCH_RUNTIME_RAW_H
#define INGOT_BENCH_RUNTIME_RAW_H

#include <stdint.h>

void raw_open(void);

/* One thread adds `step` to the word at a device address. */
void raw_launch(uint64_t address, uint32_t step);

/* Launches between these two go into the graph. */
void raw_begin_graph(void);
void raw_end_graph(void);
void raw_launch_graph(void);

void raw_wait(void);

/* The median time of a copy from the device to pinned memory. */
double raw_download_seconds(uint64_t address, int64_t bytes);

#endif
