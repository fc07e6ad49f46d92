#ifndef INGOT_HOSTMATH_COPY_H
#define INGOT_HOSTMATH_COPY_H

#include "hostmath/team.h"

/* Copies a band between native views of any strides, unless they are the same view. */
void copy_band(const team *crew, view from, view to, band part);

#endif
