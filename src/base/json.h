#ifndef INGOT_BASE_JSON_H
#define INGOT_BASE_JSON_H

#include "base/text.h"

/* Appends a string in quotes. A byte that is not part of valid UTF-8 is taken for Latin-1. */
void json_add_string(text *out, const char *string);

#endif
