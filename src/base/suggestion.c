#include "base/suggestion.h"

#include "base/integer.h"
#include "base/status.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { SUGGESTIONS = 4, COMPARED_LENGTH = 128 };

/* Skipping a letter at either end of the name is cheap, so that "matvec" is near to
 * "matmul::basic_matvec_f32". */
enum { EDIT_COST = 16, SKIP_COST = 1 };

static int64_t distance(const char *wanted, const char *name) {
    int64_t length = (int64_t)strnlen(name, COMPARED_LENGTH);
    int64_t costs[COMPARED_LENGTH + 1];
    for (int64_t j = 0; j <= length; j++) {
        costs[j] = j * SKIP_COST;
    }
    for (int i = 0; wanted[i] && i < COMPARED_LENGTH; i++) {
        int64_t diagonal = costs[0];
        costs[0] += EDIT_COST;
        for (int64_t j = 1; j <= length; j++) {
            bool same = tolower((unsigned char)wanted[i]) == tolower((unsigned char)name[j - 1]);
            int64_t replaced = diagonal + (same ? 0 : EDIT_COST);
            diagonal = costs[j];
            costs[j] = min_i64(replaced, min_i64(costs[j], costs[j - 1]) + EDIT_COST);
        }
    }
    int64_t best = INT64_MAX;
    for (int64_t j = 0; j <= length; j++) {
        best = min_i64(best, costs[j] + ((length - j) * SKIP_COST));
    }
    return best;
}

void report_unknown_name(const char *noun, const char *wanted, name_getter *name_of,
                         const void *owner) {
    struct {
        const char *name;
        int64_t distance;
    } nearest[SUGGESTIONS + 1];
    int64_t count = 0;
    for (; name_of(owner, count); count++) {
        const char *name = name_of(owner, count);
        int64_t how_far = distance(wanted, name);
        int64_t place = min_i64(count, SUGGESTIONS);
        for (; place > 0 && nearest[place - 1].distance > how_far; place--) {
            nearest[place] = nearest[place - 1];
        }
        nearest[place].name = name;
        nearest[place].distance = how_far;
    }

    text list = {0};
    text_add(&list, count == 0 ? ", nor any other" : "; nearest: ");
    for (int64_t i = 0; i < min_i64(count, SUGGESTIONS); i++) {
        text_format(&list, "%s%s", i > 0 ? ", " : "", nearest[i].name);
    }
    message_set("there is no %s \"%s\"%s", noun, wanted, text_string(&list));
    text_free(&list);
}
