#ifndef INGOT_BASE_PROCESSOR_NAME_H
#define INGOT_BASE_PROCESSOR_NAME_H

#include <stddef.h>

/* The processor's model for people to read, or failing that its architecture. */
void processor_name(char *name, size_t capacity);

#endif
