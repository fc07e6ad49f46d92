#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char message[MESSAGE_CAPACITY];

const char *ingot_error_message(void) {
    return message;
}

const char *ingot_status_name(ingot_status status) {
#define STATUS_CASE(constant, value, name) \
    case constant:                         \
        return name;
    switch (status) { INGOT_STATUSES(STATUS_CASE) }
#undef STATUS_CASE
    return "unknown status";
}

void message_set(const char *format, ...) {
    char formatted[MESSAGE_CAPACITY];
    va_list values;
    va_start(values, format);
    int length = vsnprintf(formatted, sizeof formatted, format, values);
    va_end(values);
    if (length >= MESSAGE_CAPACITY) {
        memcpy(formatted + MESSAGE_CAPACITY - sizeof "...", "...", sizeof "...");
    }
    memcpy(message, formatted, strlen(formatted) + 1);
}

void message_add_context(const char *format, ...) {
    char context[MESSAGE_CAPACITY / 4];
    va_list values;
    va_start(values, format);
    vsnprintf(context, sizeof context, format, values);
    va_end(values);
    message_set("%s: %s", context, message);
}

void failure_keep(failure *kept, ingot_status status) {
    if (status != INGOT_OK && kept->status == INGOT_OK) {
        kept->status = status;
        kept->message = strdup(message);
    }
}

ingot_status failure_raise(failure *kept) {
    ingot_status status = kept->status;
    if (status != INGOT_OK) {
        message_set("%s", kept->message ? kept->message : ingot_status_name(status));
    }
    free(kept->message);
    *kept = (failure){0};
    return status;
}
