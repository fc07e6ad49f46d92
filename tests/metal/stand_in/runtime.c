/* Classes, selectors, messages, reference counts and autorelease pools. */
#include "stand_in.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CLASSES(X)         \
    X(string)              \
    X(array)               \
    X(dictionary)          \
    X(error)               \
    X(data)                \
    X(device)              \
    X(buffer)              \
    X(texture_descriptor)  \
    X(texture)             \
    X(sampler_descriptor)  \
    X(sampler)             \
    X(compile_options)     \
    X(library)             \
    X(function)            \
    X(constant)            \
    X(constant_values)     \
    X(pipeline_descriptor) \
    X(pipeline)            \
    X(reflection)          \
    X(buffer_binding)      \
    X(threadgroup_binding) \
    X(texture_binding)     \
    X(binding)             \
    X(pointer_type)        \
    X(struct_type)         \
    X(member)              \
    X(array_type)          \
    X(queue)               \
    X(command_buffer)      \
    X(compute_encoder)     \
    X(blit_encoder)        \
    X(matrix_descriptor)   \
    X(vector_descriptor)   \
    X(matrix)              \
    X(vector)              \
    X(product)             \
    X(vector_product)      \
    X(cholesky)            \
    X(solve)

#define DECLARE_CLASS(name) extern const object_class name##_class;
#define POINT_TO_CLASS(name) &name##_class,
CLASSES(DECLARE_CLASS)
static const object_class *const classes[] = {CLASSES(POINT_TO_CLASS)};

enum { CLASS_COUNT = sizeof classes / sizeof *classes };

/* The dead keep their memory for a while, so that a message to one is noticed. */
enum { GRAVES = 1 << 12 };

struct selector {
    struct selector *next;
    const char *name;
    char *types; /* NULL if the sender did not say */
};

typedef struct pool {
    struct pool *outer;
    array_object objects;
} pool;

static atomic_long made[CLASS_COUNT];
static atomic_long living[CLASS_COUNT];
static _Atomic(void *) graves[GRAVES];
static _Atomic(selector *) selectors;
static _Thread_local pool *innermost;
static _Thread_local const method *current;

void broken_rule(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("Metal stand-in: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    _exit(EXIT_BROKEN_RULE);
}

void *must_alloc(size_t bytes) {
    void *memory = calloc(1, bytes + 1);
    RULE(memory, "the host is out of memory");
    return memory;
}

static int number_of(const object_class *kind) {
    int number = 0;
    while (classes[number] != kind) {
        number++;
    }
    return number;
}

void *class_new(const object_class *kind) {
    object *self = must_alloc(kind->bytes);
    *self = (object){kind, 1};
    made[number_of(kind)]++;
    living[number_of(kind)]++;
    return self;
}

const method allocation_methods[] = {METHOD("alloc", "@@:", class_new), {0}};

void *retain(void *self) {
    object *target = self;
    RULE(!target || target->references++ > 0, "a %s is retained after its end", target->kind->name);
    return self;
}

void release(void *self) {
    static atomic_uint next_grave;
    object *target = self;
    long left = target ? --target->references : 1;
    RULE(left >= 0, "a %s is released once too often", target->kind->name);
    if (left == 0) {
        if (target->kind->destroy) {
            target->kind->destroy(target);
        }
        living[number_of(target->kind)]--;
        free(atomic_exchange(&graves[next_grave++ % GRAVES], target));
    }
}

void *autorelease(void *self) {
    RULE(innermost, "an object is autoreleased with no pool in place");
    array_take(&innermost->objects, self);
    return self;
}

void *expect(void *self, const object_class *kind) {
    const object *target = self;
    if (target) {
        const char *name = target->kind ? target->kind->name : "class";
        RULE(target->kind == kind, "%s is given a %s for a %s", current->selector, name,
             kind->name);
        RULE(target->references > 0, "%s is given a %s after its end", current->selector, name);
    }
    return self;
}

void replace(void *slot, void *value) {
    void *old = NULL;
    memcpy((void *)&old, slot, sizeof old);
    retain(value);
    memcpy(slot, (void *)&value, sizeof value);
    release(old);
}

word get_word(object *self) {
    return __atomic_load_n((word *)((char *)self + current->offset), __ATOMIC_SEQ_CST);
}

double get_double(object *self) {
    return *(double *)((char *)self + current->offset);
}

void set_word(object *self, const selector *name, word value) {
    (void)name;
    *(word *)((char *)self + current->offset) = value;
}

static const method *find_in(const method *list, const char *name) {
    for (; list && list->selector; list++) {
        if (strcmp(list->selector, name) == 0) {
            return list;
        }
    }
    return NULL;
}

static bool responds(object *self, const selector *name, const selector *asked);

static const method root_methods[] = {METHOD("retain", "@@:", retain),
                                      METHOD("release", "v@:", release),
                                      METHOD("respondsToSelector:", "B@::", responds),
                                      {0}};

static const method *find_method(const object *self, const char *name) {
    if (!self->kind) {
        return find_in(((const object_class *)self)->class_methods, name);
    }
    const method *found = find_in(self->kind->methods, name);
    found = found ? found : find_in(self->kind->inherited, name);
    return found ? found : find_in(root_methods, name);
}

/* $METAL_STAND_IN_LACKS names a selector that this macOS is too old for. */
static bool responds(object *self, const selector *name, const selector *asked) {
    (void)name;
    const char *lacked = getenv("METAL_STAND_IN_LACKS");
    return find_method(self, asked->name) && !(lacked && strcmp(lacked, asked->name) == 0);
}

static word give_zero(void) {
    return 0;
}

static double give_zero_double(void) {
    return 0;
}

void (*stand_in_look_up(object *self, const selector *name))(void);
__attribute__((used)) void (*stand_in_look_up(object *self, const selector *name))(void) {
    RULE(name->types, "%s is sent with no signature", name->name);
    if (!self) {
        return *name->types == 'd' ? (void (*)(void))give_zero_double : (void (*)(void))give_zero;
    }
    const char *owner = self->kind ? self->kind->name : ((const object_class *)self)->name;
    RULE(innermost, "%s is sent to %s with no autorelease pool in place", name->name, owner);
    RULE(!self->kind || self->references > 0, "%s is sent to a %s after its end", name->name,
         owner);
    current = find_method(self, name->name);
    RULE(current, "%s has no selector %s", owner, name->name);
    RULE(strcmp(current->types, name->types) == 0, "%s of %s has the signature %s, not %s",
         name->name, owner, current->types, name->types);
    return current->body;
}

/* objc_msgSend: keeps the registers of the arguments over the search, and jumps to the method. */
#if defined(__x86_64__)
__asm__(".pushsection .text\n.globl objc_msgSend\n.type objc_msgSend, @function\nobjc_msgSend:\n"
        "push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; sub $24, %rsp\n"
        "movsd %xmm0, (%rsp); movsd %xmm1, 8(%rsp)\n"
        "call stand_in_look_up\n"
        "movsd (%rsp), %xmm0; movsd 8(%rsp), %xmm1\n"
        "add $24, %rsp; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"
        "jmp *%rax\n.popsection");
#else
__asm__(".pushsection .text\n.globl objc_msgSend\n.type objc_msgSend, %function\nobjc_msgSend:\n"
        "stp x29, x30, [sp, -96]!; stp x0, x1, [sp, 16]; stp x2, x3, [sp, 32]\n"
        "stp x4, x5, [sp, 48]; stp x6, x7, [sp, 64]; stp d0, d1, [sp, 80]\n"
        "bl stand_in_look_up; mov x16, x0\n"
        "ldp x0, x1, [sp, 16]; ldp x2, x3, [sp, 32]; ldp x4, x5, [sp, 48]\n"
        "ldp x6, x7, [sp, 64]; ldp d0, d1, [sp, 80]; ldp x29, x30, [sp], 96\n"
        "br x16\n.popsection");
#endif

EXPORTED const selector *sel_registerTypedName(const char *name, const char *types);
const selector *sel_registerTypedName(const char *name, const char *types) {
    selector *added = must_alloc(sizeof *added);
    *added = (selector){selectors, strdup(name), types ? strdup(types) : NULL};
    while (!atomic_compare_exchange_weak(&selectors, &added->next, added)) {
    }
    return added;
}

EXPORTED const selector *sel_registerName(const char *name);
const selector *sel_registerName(const char *name) {
    return sel_registerTypedName(name, NULL);
}

/* The runtime would give nil, and each message to that would do nothing. */
EXPORTED const object_class *objc_getClass(const char *name);
const object_class *objc_getClass(const char *name) {
    for (int i = 0; i < CLASS_COUNT; i++) {
        if (strcmp(classes[i]->name, name) == 0) {
            return classes[i];
        }
    }
    broken_rule("there is no class %s", name);
}

EXPORTED void *objc_autoreleasePoolPush(void);
void *objc_autoreleasePoolPush(void) {
    pool *added = must_alloc(sizeof *added);
    added->outer = innermost;
    innermost = added;
    return added;
}

EXPORTED void objc_autoreleasePoolPop(void *token);
void objc_autoreleasePoolPop(void *token) {
    pool *drained = innermost;
    RULE(drained && token == drained, "a pool is drained out of turn");
    array_class.destroy(&drained->objects);
    innermost = drained->outer;
    free(drained);
}

long stand_in_made(const char *class_name) {
    return made[number_of(objc_getClass(class_name))];
}

/* $METAL_STAND_IN_LEFT_OPEN is for a program that never closes its device. */
__attribute__((destructor)) static void check_balance(void) {
    RULE(!innermost, "a pool is never drained");
    for (int i = CLASS_COUNT - 1; i >= 0 && !getenv("METAL_STAND_IN_LEFT_OPEN"); i--) {
        RULE(living[i] == 0, "%ld of %s are never released", living[i], classes[i]->name);
    }
}

/* The copy of Ingot in here stands for a part of the system, so it does not share the program's
 * settings: it reads METAL_STAND_IN_CLANG for INGOT_CLANG, and so on. */
__attribute__((visibility("hidden"))) char *
stand_in_getenv(const char *name) __asm__("__wrap_getenv");
char *stand_in_getenv(const char *name) {
    char own[256];
    bool is_ingots = strncmp(name, "INGOT_", strlen("INGOT_")) == 0;
    snprintf(own, sizeof own, "METAL_STAND_IN_%s", is_ingots ? name + strlen("INGOT_") : "");
    return secure_getenv(is_ingots ? own : name);
}
