/* Strings, arrays, dictionaries, errors, and libdispatch's data. */
#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

enum { UTF8_ENCODING = 4, LATIN1_ENCODING = 5 };

string_object *string_new(const char *bytes) {
    string_object *self = class_new(&string_class);
    self->bytes = strdup(bytes);
    return self;
}

static bool is_utf8(const unsigned char *at) {
    while (*at) {
        int following = *at < 0x80 ? 0 : (*at >= 0xC2) + (*at >= 0xE0) + (*at >= 0xF0);
        if (*at++ >= 0x80 && following == 0) {
            return false;
        }
        for (; following > 0; following--) {
            if ((*at++ & 0xC0) != 0x80) {
                return false;
            }
        }
    }
    return true;
}

static void *string_with(void *kind, const selector *name, const char *bytes, word encoding) {
    (void)kind, (void)name;
    RULE(bytes, "a string is made of NULL");
    RULE(encoding == UTF8_ENCODING || encoding == LATIN1_ENCODING, "%lu is not an encoding here",
         encoding);
    bool readable = encoding == LATIN1_ENCODING || is_utf8((const unsigned char *)bytes);
    return readable ? autorelease(string_new(bytes)) : NULL;
}

static void destroy_string(void *self) {
    free(((string_object *)self)->bytes);
}

const object_class string_class = {
    .name = "NSString",
    .bytes = sizeof(string_object),
    .methods = (const method[]){GETTER("UTF8String", "*", string_object, bytes), {0}},
    .class_methods =
        (const method[]){METHOD("stringWithCString:encoding:", "@@:*Q", string_with), {0}},
    .destroy = destroy_string};

array_object *array_new(void) {
    return class_new(&array_class);
}

void array_take(array_object *self, void *item) {
    if ((self->count & (self->count - 1)) == 0) {
        void **grown = realloc((void *)self->items, 2 * (self->count + 1) * sizeof *self->items);
        RULE(grown, "the host is out of memory");
        self->items = grown;
    }
    self->items[self->count++] = item;
}

static void *object_at(array_object *self, const selector *name, word index) {
    (void)name;
    RULE(index < self->count, "index %lu is beyond an array of %lu", index, self->count);
    return self->items[index];
}

static void destroy_array(void *array) {
    array_object *self = array;
    for (word i = 0; i < self->count; i++) {
        release(self->items[i]);
    }
    free((void *)self->items);
}

const object_class array_class = {.name = "NSArray",
                                  .bytes = sizeof(array_object),
                                  .methods =
                                      (const method[]){GETTER("count", "Q", array_object, count),
                                                       METHOD("objectAtIndex:", "@@:Q", object_at),
                                                       {0}},
                                  .destroy = destroy_array};

/* A dictionary's values, or an error's description. */
typedef struct holder {
    object base;
    void *held;
    long code;
} holder;

static void *hand_out(holder *self) {
    return autorelease(retain(self->held));
}

static void destroy_holder(void *self) {
    release(((holder *)self)->held);
}

const object_class dictionary_class = {
    .name = "NSDictionary",
    .bytes = sizeof(holder),
    .methods = (const method[]){METHOD("allValues", "@@:", hand_out), {0}},
    .destroy = destroy_holder};

const object_class error_class = {
    .name = "NSError",
    .bytes = sizeof(holder),
    .methods = (const method[]){METHOD("localizedDescription", "@@:", hand_out),
                                GETTER("code", "q", holder, code),
                                {0}},
    .destroy = destroy_holder};

void *dictionary_of(array_object *values) {
    holder *self = class_new(&dictionary_class);
    self->held = values;
    return self;
}

void *error_new(long code, const char *description) {
    holder *self = class_new(&error_class);
    self->held = string_new(description);
    self->code = code;
    return self;
}

void *fail_with(void **error, long code, const char *description) {
    if (error) {
        *error = autorelease(error_new(code, description));
    }
    return NULL;
}

/* Its bytes are followed by a zero. */
const object_class data_class = {
    .name = "OS_dispatch_data", .bytes = sizeof(string_object), .destroy = destroy_string};

EXPORTED void *dispatch_data_create(const void *bytes, size_t count, void *queue, void *destructor);
void *dispatch_data_create(const void *bytes, size_t count, void *queue, void *destructor) {
    RULE(!queue && !destructor, "data with a destructor needs a block");
    string_object *self = class_new(&data_class);
    self->bytes = memcpy(must_alloc(count), bytes, count);
    return self;
}

EXPORTED void dispatch_release(void *data);
void dispatch_release(void *data) {
    release(data);
}
