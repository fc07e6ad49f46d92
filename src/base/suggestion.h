/* Which of some names were probably meant by one that is not among them. */
#ifndef INGOT_BASE_SUGGESTION_H
#define INGOT_BASE_SUGGESTION_H

#include <ingot/status.h>

/* Name `index` of `owner`, or NULL past the last. */
typedef const char *name_getter(const void *owner, int64_t index);

/* Sets the message: `there is no <noun> "<wanted>"`, and the nearest names. */
void report_unknown_name(const char *noun, const char *wanted, name_getter *name_of,
                         const void *owner);

#endif
