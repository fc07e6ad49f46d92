/* Reads constants and debug information from LLVM's text. Debug information is where clang says,
 * in a form that stays the same between releases, how each type is laid out. */
#ifndef INGOT_COMPILER_REFLECT_METADATA_H
#define INGOT_COMPILER_REFLECT_METADATA_H

#include "base/arena.h"

#include <ingot/status.h>

/* A node is known by its number. NO_NODE stands for void, and has no fields. */
enum { NO_NODE = -1 };

typedef struct metadata {
    arena *memory;
    const char **nodes; /* the text of each, after its "=" */
    int32_t node_count;
    /* By declaration; see generate.h. */
    int32_t *types;
    const char **numbers;
    bool out_of_memory;
} metadata;

/* Cuts `module` into lines, and points into it. */
ingot_status metadata_read(metadata *self, arena *memory, char *module, int32_t declaration_count);

/* Takes the next of a declaration's numbers; 0 past the last. */
int64_t metadata_take_number(const char **numbers);

/* A field that is absent reads as NO_NODE, 0 or "". */
int32_t node_link(const metadata *self, int32_t node, const char *field);
int64_t node_number(const metadata *self, int32_t node, const char *field);
const char *node_name(metadata *self, int32_t node);

/* Whether the field is this word, or has it among its flags. */
bool node_has(const metadata *self, int32_t node, const char *field, const char *word);

/* Starts on the list that a field links to, and takes its next entry. */
const char *node_list(const metadata *self, int32_t node, const char *field);
bool list_take(const char **list, int32_t *node);

#endif
