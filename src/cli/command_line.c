/* This is not getopt_long(), which takes any unique prefix of an option: each new option would then
 * break someone's script. */
#include "cli/command_line.h"

#include <stdlib.h>
#include <string.h>

#define OPTION_RULE(constant, spelling, has_value, repeats) {spelling, has_value, repeats},
static const struct {
    const char *spelling;
    bool has_value;
    bool repeats;
} rules[] = {OPTIONS(OPTION_RULE)};

const char *option_spelling(option which) {
    return rules[which].spelling;
}

const char *option_value(const command_line *line, option which) {
    return line->options[which].count > 0 ? line->options[which].words[0] : NULL;
}

const char *after_prefix(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static void append(word_list *list, const char *word) {
    list->words[list->count++] = word;
}

/* `attached` is the value in --type=f32 or -Dx, and NULL if the word has none. */
static ingot_status find_option(const char *word, option *which, const char **attached) {
    word = strcmp(word, "-h") == 0 ? option_spelling(OPTION_HELP) : word;
    bool is_long = word[1] == '-';
    for (*which = 0; *which < OPTION_COUNT; ++*which) {
        const char *rest = after_prefix(word, rules[*which].spelling);
        if (rest && (!is_long || *rest == '\0' || *rest == '=')) {
            *attached = *rest ? rest + is_long : NULL;
            return INGOT_OK;
        }
    }
    return FAIL_USAGE("there is no option %s%s", word,
                      is_long ? "" : " (put -- before a file whose name starts with a dash)");
}

/* Moves `*words` to the last word that the option takes. */
static ingot_status take_option(char ***words, command_line *line) {
    option which = OPTION_HELP;
    const char *value = NULL;
    TRY(find_option(**words, &which, &value));
    const char *spelling = rules[which].spelling;
    if (value && !rules[which].has_value) {
        return FAIL_USAGE("%s takes no value", spelling);
    }
    if (!value) {
        value = rules[which].has_value ? *++*words : spelling;
    }
    if (!value || !*value) {
        return FAIL_USAGE("%s needs a value", spelling);
    }
    if (line->options[which].count > 0 && !rules[which].repeats) {
        return FAIL_USAGE("%s is given twice", spelling);
    }
    append(&line->options[which], value);
    return INGOT_OK;
}

ingot_status command_line_parse(int count, char **words, command_line *line) {
    size_t room = (size_t)count + 1;
    *line = (command_line){.storage = calloc(room * (OPTION_COUNT + 1), sizeof(const char *))};
    if (!line->storage) {
        return FAIL_NO_MEMORY("the command line");
    }
    line->operands.words = line->storage;
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        line->options[i].words = line->storage + ((i + 1) * room);
    }
    bool options_ended = false;
    for (words += count > 0; *words; words++) {
        const char *word = *words;
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && word[0] == '-' && word[1] != '\0') {
            TRY(take_option(&words, line));
        } else if (line->command) {
            append(&line->operands, word);
        } else {
            line->command = word;
        }
    }
    return INGOT_OK;
}

void command_line_free(command_line *line) {
    free(line->storage);
    *line = (command_line){0};
}

static const char *parse_count(const char *at, int64_t *count) {
    const char *first = at;
    for (*count = 0; *at >= '0' && *at <= '9'; at++) {
        if (*count >= INT64_MAX / 10) {
            return NULL;
        }
        *count = (*count * 10) + (*at - '0');
    }
    return at > first ? at : NULL;
}

const char *parse_counts(const char *at, char separator, int most, int64_t *counts, int *found) {
    for (*found = 0; *found < most && (*found == 0 || *at == separator); ++*found) {
        const char *after = parse_count(at + (*found > 0), &counts[*found]);
        if (!after) {
            break;
        }
        at = after;
    }
    return at;
}
