#ifndef INGOT_BASE_MACHINE_H
#define INGOT_BASE_MACHINE_H

#include <stdint.h>

/* Bytes of physical memory. */
int64_t machine_memory(void);

int64_t machine_page_bytes(void);

#endif
