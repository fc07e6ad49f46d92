#include "compiler/reflect/metadata.h"

#include "base/status.h"
#include "compiler/generate/generate.h"

#include <stdlib.h>

static const char *text_of(const metadata *self, int32_t node) {
    return node >= 0 && node < self->node_count && self->nodes[node] ? self->nodes[node] : "";
}

/* A quote inside a string is written as \22, so the next one ends it. */
static const char *field_of(const metadata *self, int32_t node, const char *field) {
    size_t length = strlen(field);
    for (const char *at = strchr(text_of(self, node), '('); at; at = strpbrk(at, ",\"")) {
        if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"");
            at += *at != '\0';
            continue;
        }
        at += 1 + (at[1] == ' ');
        if (strncmp(at, field, length) == 0 && strncmp(at + length, ": ", 2) == 0) {
            return at + length + 2;
        }
    }
    return "";
}

static int32_t link_at(const char *at) {
    return at[0] == '!' && at[1] >= '0' && at[1] <= '9' ? (int32_t)strtol(at + 1, NULL, 10)
                                                        : NO_NODE;
}

int32_t node_link(const metadata *self, int32_t node, const char *field) {
    return link_at(field_of(self, node, field));
}

/* A template's argument comes after its type, as in "i32 4" and "i1 true". */
int64_t node_number(const metadata *self, int32_t node, const char *field) {
    const char *value = field_of(self, node, field);
    value += *value == 'i' ? strcspn(value, " ") : 0;
    return strncmp(value, " true", strlen(" true")) == 0 ? 1 : strtoll(value, NULL, 10);
}

const char *node_name(metadata *self, int32_t node) {
    const char *value = field_of(self, node, "name");
    size_t length = *value == '"' ? strcspn(++value, "\"") : 0;
    char *name = arena_alloc(self->memory, length + 1);
    self->out_of_memory |= !name;
    for (size_t read = 0, written = 0; name && read < length; read++) {
        name[written++] = value[read];
        if (value[read] == '\\' && read + 2 < length) {
            name[written - 1] =
                (char)strtol((char[]){value[read + 1], value[read + 2], 0}, NULL, 16);
            read += 2;
        }
    }
    return name ? name : "";
}

bool node_has(const metadata *self, int32_t node, const char *field, const char *word) {
    const char *value = field_of(self, node, field);
    for (size_t length = strcspn(value, " ,)"); length > 0; length = strcspn(value, " ,)")) {
        if (length == strlen(word) && strncmp(value, word, length) == 0) {
            return true;
        }
        value += length + strspn(value + length, " |");
    }
    return false;
}

const char *node_list(const metadata *self, int32_t node, const char *field) {
    const char *brace = strchr(text_of(self, node_link(self, node, field)), '{');
    return brace ? brace + 1 : "";
}

bool list_take(const char **list, int32_t *node) {
    size_t length = strcspn(*list, ",}");
    *node = link_at(*list);
    *list += length + strspn(*list + length, ", ");
    return length > 0;
}

int64_t metadata_take_number(const char **numbers) {
    const char *found = *numbers ? strstr(*numbers, "i64 ") : NULL;
    *numbers = found ? found + strlen("i64 ") : NULL;
    return *numbers ? strtoll(*numbers, NULL, 10) : 0;
}

/* The N of a symbol `prefix` N, or -1. */
static int32_t declaration_in(const char *symbol, const char *prefix, int32_t declaration_count) {
    if (strncmp(symbol, prefix, strlen(prefix)) != 0) {
        return -1;
    }
    long number = strtol(symbol + strlen(prefix), NULL, 10);
    return number < declaration_count ? (int32_t)number : -1;
}

static void read_line(metadata *self, const char *line, int32_t declaration_count) {
    int32_t node = link_at(line);
    int32_t numbered = declaration_in(line, "@" NUMBERS_SYMBOL, declaration_count);
    if (numbered >= 0) {
        self->numbers[numbered] = line;
    }
    if (node < 0 || node >= self->node_count) {
        return;
    }
    self->nodes[node] = strchr(line, '=');
    const char *name = field_of(self, node, "name");
    int32_t described = declaration_in(name, "\"" TYPE_SYMBOL, declaration_count);
    if (described >= 0) {
        self->types[described] = node_link(self, node, "type");
    }
}

ingot_status metadata_read(metadata *self, arena *memory, char *module, int32_t declaration_count) {
    *self = (metadata){.memory = memory};
    for (const char *at = strstr(module, "\n!"); at; at = strchr(at + 1, '\n')) {
        self->node_count++;
    }
    size_t declarations = (size_t)declaration_count + 1;
    self->nodes = arena_alloc(memory, ((size_t)self->node_count + 1) * sizeof *self->nodes);
    self->types = arena_alloc(memory, declarations * sizeof *self->types);
    self->numbers = arena_alloc(memory, declarations * sizeof *self->numbers);
    if (!self->nodes || !self->types || !self->numbers) {
        return FAIL_NO_MEMORY("the source's types");
    }
    char *rest = NULL;
    for (char *line = strtok_r(module, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        read_line(self, line, declaration_count);
    }
    return INGOT_OK;
}
