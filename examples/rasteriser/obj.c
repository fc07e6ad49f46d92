/* Wavefront OBJ: `v` and `f` statements are read, and the other kinds are passed over. */
#include "fail.h"
#include "mesh.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    const char *path;
    const char *at;
    long line;
    const char *word; /* the latest, which ends at `at` */
} reader;

/* 0 if no line ends here. */
static size_t line_end_length(const char *at) {
    return at[0] == '\r' && at[1] == '\n' ? 2 : at[0] == '\r' || at[0] == '\n';
}

static bool joins_lines(const char *at) {
    return at[0] == '\\' && line_end_length(at + 1) > 0;
}

/* False at the end of the statement, whose line end is left unread. */
static bool next_word(reader *self) {
    self->at += strspn(self->at, " \t");
    while (joins_lines(self->at)) {
        self->at += 1 + line_end_length(self->at + 1);
        self->at += strspn(self->at, " \t");
        self->line++;
    }
    if (*self->at == '#') {
        self->at += strcspn(self->at, "\r\n");
    }
    self->word = self->at;
    while (!strchr(" \t\r\n#", *self->at) && !joins_lines(self->at)) {
        self->at++;
    }
    return self->at > self->word;
}

static bool word_is(const reader *self, const char *keyword) {
    size_t length = (size_t)(self->at - self->word);
    return length == strlen(keyword) && memcmp(self->word, keyword, length) == 0;
}

static void read_vertex(reader *self, mesh *out) {
    float position[3];
    for (int axis = 0; axis < 3; axis++) {
        char *after = NULL;
        position[axis] = next_word(self) ? strtof(self->word, &after) : NAN;
        if (after != self->at || !isfinite(position[axis])) {
            fail("%s:%ld: a vertex needs three finite numbers", self->path, self->line);
        }
    }
    mesh_add_vertex(out, position[0], position[1], position[2]);
}

/* A corner is 7, 7/2, 7//3 or 7/2/3. A negative number counts back from the latest vertex. */
static uint32_t read_corner(const reader *self, const mesh *out) {
    char *after = NULL;
    long long number = strtoll(self->word, &after, 10);
    if (after == self->word || (after != self->at && *after != '/')) {
        fail("%s:%ld: expected a vertex's number", self->path, self->line);
    }
    long long index = number < 0 ? number + out->vertex_count : number - 1;
    if (index < 0 || index >= out->vertex_count) {
        fail("%s:%ld: there is no vertex %lld; %u come before this line", self->path, self->line,
             number, out->vertex_count);
    }
    return (uint32_t)index;
}

/* A polygon becomes a fan. */
static void read_face(reader *self, mesh *out) {
    uint32_t first = 0;
    uint32_t previous = 0;
    long count = 0;
    for (; next_word(self); count++) {
        uint32_t corner = read_corner(self, out);
        if (count >= 2) {
            mesh_add_triangle(out, first, previous, corner);
        }
        first = count == 0 ? corner : first;
        previous = corner;
    }
    if (count < 3) {
        fail("%s:%ld: a face needs three corners or more", self->path, self->line);
    }
}

static void read_statement(reader *self, mesh *out) {
    next_word(self);
    if (word_is(self, "v")) {
        read_vertex(self, out);
    } else if (word_is(self, "f")) {
        read_face(self, out);
    } else if (self->word + strspn(self->word, "abcdefghijklmnopqrstuvwxyz_") != self->at &&
               !word_is(self, "curv2")) {
        fail("%s:%ld: this is not an OBJ statement", self->path, self->line);
    }
    while (next_word(self)) {
    }
}

/* Up to the first zero byte, which is kept. */
static char *read_text(const char *path, ssize_t *length) {
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "rb");
    *length = file ? getdelim(&text, &capacity, '\0', file) : -1;
    if (!file || (*length < 0 && !feof(file))) {
        fail("cannot read %s: %s", path, strerror(errno));
    }
    fclose(file);
    return text;
}

void mesh_add_obj_text(mesh *self, const char *path, const char *text) {
    reader in = {.path = path, .at = text};
    in.at += strncmp(in.at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (in.line = 1; *in.at; in.line++) {
        read_statement(&in, self);
        in.at += line_end_length(in.at);
    }
    if (self->triangle_count == 0) {
        fail("%s has no faces", path);
    }
}

void mesh_add_obj(mesh *self, const char *path) {
    ssize_t length = 0;
    char *text = read_text(path, &length);
    if (length > 0 && text[length - 1] == '\0') {
        fail("%s has a zero byte: it is not an OBJ file in ASCII or UTF-8", path);
    }
    mesh_add_obj_text(self, path, length > 0 ? text : "");
    free(text);
}
