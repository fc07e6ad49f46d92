/* A stand-in for the Objective-C runtime, Foundation, Metal and MPS, as far as Ingot uses them. It
 * follows Apple's published headers, and shares no declaration with the back end. Kernels run on a
 * copy of the CPU back end.
 *
 * It is strict where a Mac would be silent, or would complain only under its validation layer: a
 * broken rule prints a line and ends the process with EXIT_BROKEN_RULE. */
#ifndef INGOT_TESTS_METAL_STAND_IN_H
#define INGOT_TESTS_METAL_STAND_IN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

enum { EXIT_BROKEN_RULE = 70 };

typedef unsigned long word; /* NSUInteger */
typedef struct selector selector;

typedef struct extent {
    word width;
    word height;
    word depth;
} extent;

/* The start of every object. */
typedef struct object {
    const struct object_class *kind;
    atomic_long references;
} object;

typedef struct method {
    const char *selector;
    const char *types; /* Objective-C's encoding, with no sizes or qualifiers */
    void (*body)(void);
    size_t offset; /* of a property */
} method;

typedef struct object_class {
    object as_object;
    const char *name;
    size_t bytes;
    const method *methods; /* each list ends with a zeroed entry */
    const method *inherited;
    const method *class_methods;
    void (*destroy)(void *self);
} object_class;

#define METHOD(selector, types, body) {selector, types, (void (*)(void))(body), 0}

/* A property's member is a word, a pointer, or for the second a double. */
#define GETTER(selector, type, owner, member) \
    {selector, type "@:", (void (*)(void))get_word, offsetof(owner, member)}
#define TIME_GETTER(selector, owner, member) \
    {selector, "d@:", (void (*)(void))get_double, offsetof(owner, member)}
#define SETTER(selector, type, owner, member) \
    {selector, "v@:" type, (void (*)(void))set_word, offsetof(owner, member)}

word get_word(object *self);
double get_double(object *self);
void set_word(object *self, const selector *name, word value);

/* Class methods, for the classes that have them. */
extern const method allocation_methods[];
void *class_new(const object_class *kind);

_Noreturn void broken_rule(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define RULE(condition, ...) ((condition) ? (void)0 : broken_rule(__VA_ARGS__))

void *must_alloc(size_t bytes); /* zeroed */

/* Each takes NULL. `expect` checks that an argument is a living object of the class. */
void *retain(void *self);
void release(void *self);
void *autorelease(void *self);
void *expect(void *self, const object_class *kind);

/* Releases what `*slot` held, and keeps `value` there. */
void replace(void *slot, void *value);

/* Foundation. What these make is the caller's. */

typedef struct string_object {
    object base;
    char *bytes;
} string_object;

typedef struct array_object {
    object base;
    word count;
    void **items;
} array_object;

extern const object_class string_class, array_class, data_class;

string_object *string_new(const char *bytes);
array_object *array_new(void);
void array_take(array_object *self, void *item); /* with the caller's reference */
void *dictionary_of(array_object *values);       /* likewise */
void *error_new(long code, const char *description);

/* Gives NULL, and an autoreleased error if one is wanted. */
void *fail_with(void **error, long code, const char *description);

/* For the tests of the back end. */

/* How many objects of the class there have been. */
EXPORTED long stand_in_made(const char *class_name);

/* The next command buffer to be committed does nothing, and ends with this MTLCommandBufferError.
 */
EXPORTED void stand_in_fail_next(long code);

#endif
