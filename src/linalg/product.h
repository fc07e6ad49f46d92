#ifndef INGOT_LINALG_PRODUCT_H
#define INGOT_LINALG_PRODUCT_H

#include "runtime/recording.h"

/* Adds a product of bound views, in the form that linalg_command.h promises the back ends. When
 * alpha is 0, only the types of A and B matter. */
ingot_status add_product(recording *record, product_command product);

#endif
