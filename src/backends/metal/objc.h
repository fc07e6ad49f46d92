/* Objective-C from C. The runtime and the frameworks are opened when they are first needed, so the
 * library builds with no SDK and links to none of them.
 *
 * Cocoa's rule of ownership holds: the result of a message whose selector begins with new, alloc or
 * init is the caller's to release, and any other lasts until the innermost pool is drained. */
#ifndef INGOT_BACKENDS_METAL_OBJC_H
#define INGOT_BACKENDS_METAL_OBJC_H

#include "base/status.h"

#include <stdatomic.h>

typedef struct objc_object *objc_id;
typedef const struct objc_selector *objc_selector;

/* NSUInteger, and the enums and options that are built on it. */
typedef unsigned long ns_uint;

typedef struct ns_range {
    ns_uint location;
    ns_uint length;
} ns_range;

/* MTLSize and MTLOrigin. */
typedef struct mtl_triple {
    ns_uint x;
    ns_uint y;
    ns_uint z;
} mtl_triple;

typedef struct mtl_resource_id {
    uint64_t bits;
} mtl_resource_id;

/* The plain functions of the runtime and the frameworks. */
typedef struct apple_functions {
    void (*send)(void);
    objc_id (*class_named)(const char *name);
    objc_selector (*selector_named)(const char *name);
    void *(*pool_push)(void);
    void (*pool_pop)(void *pool);
    objc_id (*copy_all_devices)(void);
    bool (*mps_supports)(objc_id device);
    /* With no destructor, the bytes are copied. */
    objc_id (*data_create)(const void *bytes, size_t count, objc_id queue, objc_id destructor);
    void (*data_release)(objc_id data);
} apple_functions;

extern apple_functions apple;

/* Fills in `apple`; on another system than macOS it gives INGOT_ERROR_NO_DEVICE. Call it once. */
ingot_status apple_open(void);

/* `types` are the encodings of the result and of each argument, and end with NULL. A runtime that
 * has typed selectors is told them, so that it can refuse a message that is sent wrongly. */
objc_selector selector_with_types(const char *name, const char *const *types);

#define ENCODING_OF(type)            \
    _Generic((type *)NULL,           \
        void *: "v",                 \
        bool *: "B",                 \
        unsigned char *: "C",        \
        unsigned *: "I",             \
        long *: "q",                 \
        unsigned long *: "Q",        \
        unsigned long long *: "Q",   \
        double *: "d",               \
        objc_id *: "@",              \
        objc_id **: "^@",            \
        objc_selector *: ":",        \
        const char **: "*",          \
        void **: "^v",               \
        const void **: "^v",         \
        ns_range *: "{_NSRange=QQ}", \
        mtl_triple *: "{?=QQQ}",     \
        mtl_resource_id *: "{MTLResourceID=Q}")

/* EACH(f, result, A, B) is f(A, 2) f(B, 1). */
#define EACH_0(f, skipped)
#define EACH_1(f, skipped, a) f(a, 1)
#define EACH_2(f, skipped, a, ...) f(a, 2) EACH_1(f, a, __VA_ARGS__)
#define EACH_3(f, skipped, a, ...) f(a, 3) EACH_2(f, a, __VA_ARGS__)
#define EACH_4(f, skipped, a, ...) f(a, 4) EACH_3(f, a, __VA_ARGS__)
#define EACH_5(f, skipped, a, ...) f(a, 5) EACH_4(f, a, __VA_ARGS__)
#define EACH_6(f, skipped, a, ...) f(a, 6) EACH_5(f, a, __VA_ARGS__)
#define EACH_7(f, skipped, a, ...) f(a, 7) EACH_6(f, a, __VA_ARGS__)
#define EACH_8(f, skipped, a, ...) f(a, 8) EACH_7(f, a, __VA_ARGS__)
#define EACH_9(f, skipped, a, ...) f(a, 9) EACH_8(f, a, __VA_ARGS__)
#define EACH_OF(r, a, b, c, d, e, f, g, h, i, count, ...) EACH_##count
#define EACH(f, ...) EACH_OF(__VA_ARGS__, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, -)(f, __VA_ARGS__)
#define FIRST_OF(first, ...) first

#define AS_PARAMETER(type, number) , type argument##number
#define AS_ARGUMENT(type, number) , argument##number
#define AS_ENCODING(type, number) , ENCODING_OF(type)

/* MESSAGE(name, "selector", result, parameter types...) defines name(receiver, arguments...).
 *
 * objc_msgSend passes its registers straight on to the method, so it must be called as a function
 * of just the method's type: on arm64 a variadic call would put the arguments on the stack. No
 * result here is returned through memory, for which x86-64 has another entry point. */
#define MESSAGE(name, spelling, ...)                                                             \
    static inline FIRST_OF(__VA_ARGS__, -) name(objc_id self EACH(AS_PARAMETER, __VA_ARGS__)) {  \
        typedef FIRST_OF(__VA_ARGS__, -) result;                                                 \
        typedef result method(objc_id self, objc_selector name EACH(AS_PARAMETER, __VA_ARGS__)); \
        static const char *const types[] = {ENCODING_OF(result) EACH(AS_ENCODING, __VA_ARGS__),  \
                                            NULL};                                               \
        static _Atomic(objc_selector) selector;                                                  \
        if (!selector) {                                                                         \
            selector = selector_with_types(spelling, types);                                     \
        }                                                                                        \
        return ((method *)apple.send)(self, selector EACH(AS_ARGUMENT, __VA_ARGS__));            \
    }

#endif
