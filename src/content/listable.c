/* Tells a misspelt name from one that merely has no entity at present. */
#include "content/listable.h"

#include "content/lua_scan.h"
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

/* Looks for KEY = "NAME". */
static bool rules_have(const char *text, const char *key, const char *name) {
    size_t size = strlen(name);
    for (const char *at = text; size && at && (at = strstr(at, name)); at++) {
        if (at == text || !strchr("\"'", at[-1]) || at[size] != at[-1])
            continue;
        if (before_word(text, before_word(text, at - 1, "="), key))
            return true;
    }
    return false;
}

static bool rules_give(const char *text, const char *name) {
    return rules_have(text, "spawn", name) || rules_have(text, "name", name);
}

const char *names_stem(const char *name, char stem[LIMIT_NAME_BYTES + 1]) {
    (void)snprintf(stem, LIMIT_NAME_BYTES + 1, "%s", name);
    char *mark = strrchr(stem, '_');
    if (mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")])
        *mark = '\0';
    return stem;
}

bool names_is_extra(const char *name) {
    char stem[LIMIT_NAME_BYTES + 1];
    return !strncmp(name, EXTRA_NAME, strlen(EXTRA_NAME)) &&
           text_equal(names_stem(name, stem), EXTRA_NAME);
}

/* Returns whether the name is that of an entry with `count: 0`. */
static bool is_template(const struct content *content, const char *name) {
    char first_copy[LIMIT_NAME_BYTES + sizeof "_1"];
    (void)snprintf(first_copy, sizeof first_copy, "%s_1", name);
    return map_get_text(&content->kinds, name) && !map_get_text(&content->members, name) &&
           !map_get_text(&content->members, first_copy);
}

static bool rules_may_spawn_as(const struct content *content, const char *name) {
    const char *text = content->rules.text;
    return is_template(content, name) || rules_give(text, name) ||
           (map_get_text(&content->kinds, name) && rules_have(text, "like", name));
}

bool names_rules_may_spawn(const struct content *content, const char *name) {
    char stem[LIMIT_NAME_BYTES + 1];
    return content->rules.text && strstr(content->rules.text, "spawn") &&
           (rules_may_spawn_as(content, name) ||
            rules_may_spawn_as(content, names_stem(name, stem)));
}

/* Returns whether the field whose key is at `token` is given a computed text that may be `name`. */
static bool field_may_be(struct lexeme token, const char *name) {
    if (!scan_next_code(&token) || !scan_is(&token, "=") || !scan_next_code(&token))
        return false;
    struct lexeme value = token;
    if (value.kind != LEXEME_STRING || *value.text == '[')
        return true;
    return scan_next_code(&token) && scan_is(&token, "..") &&
           !strncmp(name, value.text + 1, value.size - 2);
}

bool names_rules_may_compute(const struct content *content, const char *name) {
    char stem[LIMIT_NAME_BYTES + 1];
    names_stem(name, stem);
    if (!content->rules.text)
        return false;
    if (is_template(content, name) || is_template(content, stem))
        return true;
    if (!strstr(content->rules.text, "spawn"))
        return false;
    bool is_entry = map_get_text(&content->kinds, name) || map_get_text(&content->kinds, stem);
    bool at_field = false;
    for (struct lexeme token = {.text = content->rules.text, .line = 1}; scan_next_code(&token);) {
        bool names = scan_is(&token, "name") || scan_is(&token, "spawn") ||
                     (is_entry && scan_is(&token, "like"));
        if (at_field && names && field_may_be(token, name))
            return true;
        at_field = token.size == 1 && strchr("{,;.", *token.text);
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
    char stem[LIMIT_NAME_BYTES + 1];
    if (tag_named(content, name) || map_get_text(&content->members, name) ||
        can_be_spawned(content, name) || can_be_spawned(content, names_stem(name, stem)))
        return STATUS_OK;
    const char *dot = strrchr(name, '.');
    if (dot && dot - name <= LIMIT_NAME_BYTES && map_get_text(&content->names->any_part, dot + 1)) {
        (void)snprintf(stem, sizeof stem, "%.*s", (int)(dot - name), name);
        return names_check_listable(content, stem, error);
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
