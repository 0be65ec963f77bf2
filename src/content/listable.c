/* Tells a misspelt name from one that merely has no entity at present. */
#include "content/listable.h"

#include "content/limits.h"
#include "content/names.h"
#include "content/tags.h"

#include <stdio.h>
#include <string.h>

/* Returns where the text before `end` ends without `word` and the blanks after it, or NULL. */
static const char *before_word(const char *text, const char *end, const char *word) {
    size_t size = strlen(word);
    while (end && end > text && strchr(" \t\r\n", end[-1]))
        end--;
    return end && (size_t)(end - text) >= size && !memcmp(end - size, word, size) ? end - size
                                                                                  : NULL;
}

/* Looks for spawn = "NAME" or name = "NAME". */
static bool rules_give(const char *text, const char *name) {
    size_t size = strlen(name);
    for (const char *at = text; size && at && (at = strstr(at, name)); at++) {
        if (at == text || !strchr("\"'", at[-1]) || at[size] != at[-1])
            continue;
        const char *key_end = before_word(text, at - 1, "=");
        if (before_word(text, key_end, "spawn") || before_word(text, key_end, "name"))
            return true;
    }
    return false;
}

static bool can_be_spawned(const struct content *content, const char *name) {
    return map_get_text(&content->kinds, name) ||
           map_get_text(&content->names->spawnables.map, name) ||
           rules_give(content->rules.text, name);
}

enum status names_check_listable(const struct content *content, const char *name,
                                 struct error *error) {
    if (tag_named(content, name) || map_get_text(&content->members, name) ||
        can_be_spawned(content, name))
        return STATUS_OK;
    char stem[LIMIT_NAME_BYTES + 1];
    (void)snprintf(stem, sizeof stem, "%s", name);
    char *dot = strrchr(stem, '.');
    char *mark = strrchr(stem, '_');
    if (dot && map_get_text(&content->names->any_part, dot + 1)) {
        *dot = '\0';
        return names_check_listable(content, stem, error);
    }
    if (mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")]) {
        *mark = '\0';
        if (can_be_spawned(content, stem))
            return STATUS_OK;
    }
    struct nearest nearest = {.word = name};
    names_offer(&nearest, &content->names->tags);
    names_offer(&nearest, &content->names->kinds);
    names_offer(&nearest, &content->names->spawnables.names);
    error_set(error, STATUS_BAD_INPUT, "unknown tag, actor or object \"%.*s\"", LIMIT_NAME_BYTES,
              name);
    if (nearest.best)
        error_set(error, STATUS_BAD_INPUT, "%s; did you mean \"%s\"?", error->message,
                  nearest.best);
    return STATUS_BAD_INPUT;
}
