/* Environment variables that act as switches or hold numbers. */
#ifndef INGOT_BASE_VARIABLE_H
#define INGOT_BASE_VARIABLE_H

#include <stdbool.h>

/* Whether it is 1, on, yes or true, in any letter case. */
bool variable_is_on(const char *name);

/* Whether it is unset, empty, 0, off, no or false. */
bool variable_is_off(const char *name);

/* Whether it is a number, written with a decimal point whatever the locale. Unset or empty is 0. */
bool variable_read_number(const char *name, double *number);

#endif
