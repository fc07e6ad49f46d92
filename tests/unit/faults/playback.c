#include "playback.h"

#include "shortage.h"
#include "wrap.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/process.h"
#include "compiler/store/digest.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NOTES = 128, LARGEST_FILE = 1 << 26, RANDOM_LETTERS = 6 };

typedef struct note {
    digest key;
    int exit_code;
    text log;
    text output;
} note;

playback_state playback;
static note notes[MOST_NOTES];
static int note_count;

/* The random end of the next workspace's name, or NULL. */
static char *find_letters(const char *from, const char *end) {
    static const char start[] = "/" WORKSPACES "/" TEMPORARY_PREFIX;
    char *name = memmem(from, (size_t)(end - from), start, strlen(start));
    return name ? strchr(name + strlen(start), '-') + 1 : NULL;
}

static void set_letters(text *contents, const char *letters) {
    const char *end = text_string(contents) + contents->length;
    for (char *at = find_letters(text_string(contents), end); at; at = find_letters(at, end)) {
        memcpy(at, letters, RANDOM_LETTERS);
    }
}

static const char *output_of(const process_request *request, char path[PATH_MAX]) {
    const char *const *argument = request->arguments;
    while (*argument && strcmp(*argument, "-o") != 0) {
        argument++;
    }
    assert_non_null(*argument);
    const char *folder = argument[1][0] == '/' ? "" : request->folder;
    assert_true(snprintf(path, PATH_MAX, "%s/%s", folder, argument[1]) < PATH_MAX);
    return path;
}

/* Of the arguments, and of the files that they name. */
static digest key_of(const process_request *request) {
    text all = {0};
    if (request->input_path) {
        assert_ok(file_read(request->input_path, LARGEST_FILE, &all));
    }
    for (const char *const *argument = request->arguments + 1; *argument; argument++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", request->folder, *argument + (**argument == '@'));
        text_format(&all, "%s\n", *argument);
        if (strcmp(argument[-1], "-o") != 0 && file_look(path, &(file_facts){0})) {
            file_read(path, LARGEST_FILE, &all);
        }
    }
    set_letters(&all, "XXXXXX");
    digest key = digest_of(all.data, all.length);
    text_free(&all);
    return key;
}

static note *find_note(digest key) {
    for (int i = 0; i < note_count; i++) {
        if (memcmp(&notes[i].key, &key, sizeof key) == 0) {
            return &notes[i];
        }
    }
    return NULL;
}

static void play(note *found, const process_request *request, const char *output) {
    const char *inside = request->input_path ? request->input_path : request->folder;
    const char *letters = find_letters(inside, inside + strlen(inside));
    assert_non_null(letters);
    set_letters(&found->output, letters);
    if (found->exit_code == 0) {
        /* Not through write(), which may be a full disk's. */
        FILE *file = fopen(output, "w");
        assert_non_null(file);
        fwrite(found->output.data, 1, found->output.length, file);
        assert_int_equal(fclose(file), 0);
    }
}

WRAP(ingot_status, process_run, const process_request *request, text *log, int *exit_code) {
    if (!playback.on) {
        return real_process_run(request, log, exit_code);
    }
    if (playback.runs++ == playback.impostor_run && playback.impostor) {
        process_request other = *request;
        other.arguments = (const char *const[]){playback.impostor, NULL};
        return real_process_run(&other, log, exit_code);
    }
    shortage_pause();
    char output[PATH_MAX];
    digest key = key_of(request);
    note *found = find_note(key);
    if (found) {
        play(found, request, output_of(request, output));
    } else {
        if (playback.is_complete) {
            fail_msg("clang was given what an undisturbed run does not give it");
        }
        assert_true(note_count < MOST_NOTES);
        found = &notes[note_count++];
        found->key = key;
        assert_ok(real_process_run(request, &found->log, &found->exit_code));
        file_read(output_of(request, output), LARGEST_FILE, &found->output);
    }
    shortage_resume();
    *exit_code = found->exit_code;
    text_add(log, text_string(&found->log));
    return text_status(log);
}

/* With no real run to come, writing the standard library's headers would be most of the time. */
WRAP(ingot_status, file_create, const char *path, const void *data, size_t bytes) {
    bool is_unread = playback.is_complete && strstr(path, "/include/") && !strstr(path, "routines");
    return is_unread ? INGOT_OK : real_file_create(path, data, bytes);
}
