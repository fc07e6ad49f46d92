/* The right result needs each option of ingot_add_kernels(). The check writes term.h. */
#if __has_include(<term.h>) && !defined(__FAST_MATH__)
#include <term.h>
#else
#define FACTOR 0
#define TERM 0
#endif
