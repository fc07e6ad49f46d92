/* A visibility buffer: an image in which each pixel keeps the fragment of the greatest depth, and
 * among those the one of the greatest payload, whatever the order in which threads write them.
 *
 * Depths are ordered as numbers, with -0 below +0. Negate them to keep the least. A pixel that no
 * fragment has reached has a NaN depth and the payload 0.
 *
 * A buffer may be shared between threads. Work on it in different queues must not overlap in time.
 */
#ifndef INGOT_VISIBILITY_H
#define INGOT_VISIBILITY_H

#include <ingot/dispatch.h>

typedef struct ingot_visibility ingot_visibility;

/* Each works on every device. All but the last are exact: bit for bit a serial maximum. */
typedef enum ingot_visibility_strategy {
    INGOT_VISIBILITY_BEST = 0,       /* the device's fastest exact one */
    INGOT_VISIBILITY_NATIVE = 1,     /* a 64-bit atomic maximum; locks on a GPU that has none */
    INGOT_VISIBILITY_LOCKS = 2,      /* a hashed table of 32-bit locks */
    INGOT_VISIBILITY_TWO_PASSES = 3, /* 32-bit atomics: the depths, and then the payloads */
    /* 32-bit atomics, with no waiting. The depth is exact. The payload is that of the first
     * fragment to arrive with that depth, so it is exact unless there is a tie. After a pixel's
     * depth has risen over 2,097,151 times between clears, its payload is unspecified. */
    INGOT_VISIBILITY_ONE_PASS = 4
} ingot_visibility_strategy;

typedef struct ingot_visibility_options {
    size_t size;
    int64_t width; /* from 1 to 16384 */
    int64_t height;
    ingot_visibility_strategy strategy;
    bool count_contention; /* which slows writing */
} ingot_visibility_options;

/* The width and the height are required. A new buffer is clear. */
INGOT_API ingot_status ingot_visibility_create(ingot_device *device,
                                               const ingot_visibility_options *options,
                                               ingot_visibility **buffer);
INGOT_API void ingot_visibility_destroy(ingot_visibility *buffer);

/* The strategy in use, which is never INGOT_VISIBILITY_BEST unless the buffer is NULL. */
INGOT_API ingot_visibility_strategy ingot_visibility_get_strategy(const ingot_visibility *buffer);

/* Records the emptying of each pixel and the zeroing of the counters. */
INGOT_API ingot_status ingot_visibility_clear(ingot_queue *queue, ingot_visibility *buffer);

/* Its layout never changes. */
typedef struct ingot_fragment {
    int32_t x;
    int32_t y;
    float depth;
    uint32_t payload;
} ingot_fragment;

/* Records the writing of fragments that lie in the device's memory, aligned to 16 bytes. One with
 * a NaN depth, or outside the image, is dropped and counted. */
INGOT_API ingot_status ingot_visibility_write(ingot_queue *queue, ingot_visibility *buffer,
                                              const ingot_fragment *fragments, int64_t count);

/* ingot_dispatch() for a kernel that writes fragments itself, with <ingot/visibility_buffer.h>.
 * Among the arguments, ingot_visibility_argument() stands for the buffer.
 *
 * With INGOT_VISIBILITY_TWO_PASSES the kernel runs twice. It must write the same fragments both
 * times, and whatever else it does happens twice. */
INGOT_API ingot_status ingot_visibility_dispatch(ingot_queue *queue, ingot_visibility *buffer,
                                                 ingot_kernel *kernel, ingot_grid grid,
                                                 const ingot_argument *arguments,
                                                 int64_t argument_count);

/* For a parameter of type `constant ingot::visibility_buffer &`. ingot_dispatch() refuses it. */
INGOT_API ingot_argument ingot_visibility_argument(void);

/* Records the copying of each pixel, row after row, to two arrays in the device's memory. Either
 * may be NULL. The buffer keeps its contents, and can take more fragments. */
INGOT_API ingot_status ingot_visibility_resolve(ingot_queue *queue, ingot_visibility *buffer,
                                                float *depths, uint32_t *payloads);

/* The same to a 2D texture of the buffer's size, in INGOT_RG32_UINT or INGOT_RGBA32_UINT. Red is
 * the payload and green the bits of the depth; any other channel is 0. */
INGOT_API ingot_status ingot_visibility_resolve_texture(ingot_queue *queue,
                                                        ingot_visibility *buffer,
                                                        ingot_texture *texture);

/* Later releases may add to the list. */
typedef enum ingot_visibility_counter {
    INGOT_DROPPED_NAN = 0,     /* fragments with a NaN depth, wherever they lie */
    INGOT_DROPPED_OUTSIDE = 1, /* other fragments outside the image */
    /* The next three stay 0 without `count_contention`. */
    INGOT_CONTENTION_UPDATES = 2,   /* fragments that went as far as an atomic operation */
    INGOT_CONTENTION_RETRIES = 3,   /* times that a lock was found taken */
    INGOT_CONTENTION_OVERTAKEN = 4, /* one pass: writers that a deeper one passed midway */
    INGOT_ONE_PASS_EXHAUSTED = 5    /* rises of a pixel's depth past the limit */
} ingot_visibility_counter;

/* A count since the latest clear. The work on the buffer must have been waited for. */
INGOT_API ingot_status ingot_visibility_count(const ingot_visibility *buffer,
                                              ingot_visibility_counter counter, int64_t *count);

#endif
