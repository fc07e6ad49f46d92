#include "runtime/suspects.h"

#include <string.h>

enum { MOST_NAMES = 8 };

typedef struct name_list {
    const char *names[MOST_NAMES];
    int count;
    bool has_more;
} name_list;

static void add_name(name_list *list, const char *name) {
    for (int i = 0; i < list->count; i++) {
        if (strcmp(list->names[i], name) == 0) {
            return;
        }
    }
    list->has_more = list->count == MOST_NAMES;
    if (!list->has_more) {
        list->names[list->count++] = name;
    }
}

static void add_kernels(name_list *list, const command *commands) {
    for (const command *work = commands; work; work = work->next) {
        if (work->kind == COMMAND_DISPATCH) {
            add_name(list, work->dispatch.name);
        } else if (work->kind == COMMAND_REPLAY) {
            add_kernels(list, work->replay.commands);
        }
    }
}

void suspects_name(command_batch *lost) {
    name_list list = {0};
    for (const command_batch *batch = lost; batch; batch = batch->next) {
        add_kernels(&list, batch->suspected ? batch->commands : NULL);
    }
    ingot_status status = failure_raise(&lost->failed);
    for (int i = 0; i < list.count; i++) {
        message_set("%s%s%s", ingot_error_message(), i == 0 ? "; this queue was running " : ", ",
                    list.names[i]);
    }
    message_set("%s%s", ingot_error_message(), list.has_more ? " and others" : "");
    failure_keep(&lost->failed, status);
}
