/* Whether strided views share a byte. The views are not empty, and lie within allocations. */
#ifndef INGOT_LINALG_OVERLAP_H
#define INGOT_LINALG_OVERLAP_H

#include <ingot/matrix.h>

/* The answers are exact, except that views so entangled that a few million steps of search do not
 * settle it count as overlapping. */
bool views_overlap(ingot_matrix first, ingot_matrix second);
bool view_overlaps_itself(ingot_matrix view);

/* Whether each element of one is the same element of the other. */
bool views_coincide(ingot_matrix first, ingot_matrix second);

#endif
