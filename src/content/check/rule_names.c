/* Checking the names that the Lua rules write out, in `start`, `all`, `spawn` and `vars`. */
#include "content/check/checker.h"

#include "content/listable.h"
#include "content/lua_scan.h"
#include "content/names.h"
#include "rules/rules.h"

#include <string.h>

/* The rules' tokens, without blanks. Looking past either end gives an empty token. */
struct tokens {
    struct inspector *inspector;
    VEC(struct lexeme) all;
    struct map assigned; /* the set of names that come before an `=` */
};

static const struct lexeme *token(const struct tokens *tokens, size_t index) {
    static const struct lexeme none = {.text = ""};
    return index < tokens->all.count ? &tokens->all.items[index] : &none;
}

static bool is(const struct tokens *tokens, size_t index, const char *text) {
    return scan_is(token(tokens, index), text);
}

static const char *text_of(const struct tokens *tokens, const char *text, size_t size) {
    return memcpy(pool_alloc(tokens->inspector->pool, size + 1, 1), text, size);
}

/* Returns the text of a quoted string that has no escapes and is a whole expression, or NULL. */
static const char *literal_at(const struct tokens *tokens, size_t index) {
    const struct lexeme *string = token(tokens, index);
    const struct lexeme *next = token(tokens, index + 1);
    bool is_whole = next->size == 1 && strchr(",;)}", *next->text);
    if (string->kind != LEXEME_STRING || *string->text == '[' ||
        memchr(string->text, '\\', string->size) ||
        !(is_whole || token(tokens, index - 1)->kind == LEXEME_WORD))
        return NULL;
    return text_of(tokens, string->text + 1, string->size - 2);
}

static void report(const struct tokens *tokens, size_t index, bool is_error, const char *message) {
    const struct content *content = tokens->inspector->content;
    const struct lexeme *at = token(tokens, index);
    const char *line = at->text;
    while (line > content->rules.text && line[-1] != '\n')
        line--;
    struct position place =
        position_after((struct position){(uint32_t)at->line, 1}, line, (size_t)(at->text - line));
    inspector_add(tokens->inspector,
                  (struct finding){.error = is_error,
                                   .check = "rules",
                                   .place = {content->rules_path, place.line, place.column},
                                   .message = message});
}

static void report_unknown(const struct tokens *tokens, size_t index, bool is_error,
                           const char *what, const struct nearest *nearest) {
    struct error cause;
    error_set(&cause, STATUS_BAD_INPUT, "unknown %s \"%.200s\"", what, nearest->word);
    if (nearest->best)
        error_set(&cause, STATUS_BAD_INPUT, "%s; did you mean \"%s\"?", cause.message,
                  nearest->best);
    report(tokens, index, is_error, cause.message);
}

/* Each of these checks gets the index of the token after the global's name. */

static void check_start(const struct tokens *tokens, size_t index) {
    const struct content *content = tokens->inspector->content;
    index += is(tokens, index, "(");
    struct nearest nearest = {.word = literal_at(tokens, index)};
    if (!nearest.word || map_get_text(&content->programs, nearest.word))
        return;
    names_offer(&nearest, &content->names->programs);
    report_unknown(tokens, index, true, "interaction", &nearest);
}

static void check_all(const struct tokens *tokens, size_t index) {
    index += is(tokens, index, "(");
    const char *name = literal_at(tokens, index);
    struct error cause;
    if (name && names_check_listable(tokens->inspector->content, name, &cause))
        report(tokens, index, true, cause.message);
}

static void check_spawn_key(const struct tokens *tokens, size_t index) {
    static const char *const keys[] = {RULES_SPAWN_KEYS};
    const struct content *content = tokens->inspector->content;
    const struct lexeme *key = token(tokens, index);
    struct nearest nearest = {.word = text_of(tokens, key->text, key->size)};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        nearest_offer(&nearest, keys[i]);
    if (!text_equal(nearest.word, nearest.best))
        report_unknown(tokens, index, true, "key of spawn", &nearest);
    nearest = (struct nearest){.word = scan_is(key, "like") ? literal_at(tokens, index + 2) : NULL};
    if (!nearest.word || map_get_text(&content->kinds, nearest.word) ||
        map_get_text(&content->members, nearest.word))
        return;
    names_offer(&nearest, &content->names->kinds);
    report_unknown(tokens, index + 2, true, "actor or object", &nearest);
}

static void check_spawn(const struct tokens *tokens, size_t index) {
    tokens->inspector->rules_rearrange = true;
    index += is(tokens, index, "(");
    if (!is(tokens, index, "{"))
        return;
    for (int depth = 1; depth && ++index < tokens->all.count && !is(tokens, index, "function");) {
        const struct lexeme *next = token(tokens, index);
        if (next->kind == LEXEME_SIGN)
            depth += (strchr("({[", *next->text) != NULL) - (strchr(")}]", *next->text) != NULL);
        else if (depth == 1 && next->kind == LEXEME_WORD && is(tokens, index + 1, "="))
            check_spawn_key(tokens, index);
    }
}

/* A variable that nothing declares may still be set by a step, a hook or a client. */
static void check_vars(const struct tokens *tokens, size_t index) {
    const struct content *content = tokens->inspector->content;
    if (!is(tokens, index++, "."))
        return;
    if (!content->world) {
        report(tokens, index, true, "the scenario has no top-level \"vars\"; declare this there");
        return;
    }
    const struct vars declared = content->world->declared;
    const struct lexeme *name = token(tokens, index);
    struct nearest nearest = {.word = text_of(tokens, name->text, name->size)};
    if (vars_find(declared, nearest.word) || map_get_text(&tokens->assigned, nearest.word) ||
        map_get_text(&content->names->variables.set.map, nearest.word))
        return;
    for (size_t i = 0; i < declared.count; i++)
        nearest_offer(&nearest, declared.items[i].name);
    report_unknown(tokens, index, false, "top-level variable", &nearest);
}

static bool is_global(const struct tokens *tokens, size_t index, const char *name) {
    bool is_key =
        is(tokens, index + 1, "=") && (is(tokens, index - 1, "{") || is(tokens, index - 1, ","));
    return is(tokens, index, name) && !is_key && !is(tokens, index - 1, ".") &&
           !is(tokens, index - 1, ":");
}

/* Returns whether the name may be a variable or a function of the rules' own. */
static bool is_redefined(const struct tokens *tokens, const char *name) {
    for (size_t i = 0; i < tokens->all.count; i++) {
        const struct lexeme *next = token(tokens, i + 1);
        bool is_used =
            next->kind == LEXEME_STRING || (next->size == 1 && strchr("({.[", *next->text));
        bool is_passed = is(tokens, i - 2, "pairs") && is(tokens, i + 1, ")");
        if (is_global(tokens, i, name) &&
            (is(tokens, i - 1, "function") || !(is_used || is_passed)))
            return true;
    }
    return false;
}

void inspect_rule_names(struct inspector *inspector) {
    static const struct {
        const char *name;
        void (*check)(const struct tokens *tokens, size_t index);
    } globals[] = {
        {"start", check_start}, {"all", check_all}, {"spawn", check_spawn}, {"vars", check_vars}};
    struct tokens tokens = {.inspector = inspector};
    for (struct lexeme next = {.text = inspector->content->rules.text, .line = 1};
         scan_next(&next);) {
        const struct lexeme *last = token(&tokens, tokens.all.count - 1);
        if (scan_is(&next, "=") && last->kind == LEXEME_WORD) {
            const char *name = text_of(&tokens, last->text, last->size);
            map_put_text(inspector->pool, &tokens.assigned, name, name);
        }
        if (next.kind != LEXEME_BLANK)
            VEC_PUSH(inspector->pool, &tokens.all, next);
    }
    for (size_t k = 0; k < COUNT_OF(globals); k++) {
        bool is_troupes = !is_redefined(&tokens, globals[k].name);
        for (size_t i = 0; is_troupes && i < tokens.all.count; i++)
            if (is_global(&tokens, i, globals[k].name))
                globals[k].check(&tokens, i + 1);
    }
    VEC_RELEASE(inspector->pool, &tokens.all);
    map_release(inspector->pool, &tokens.assigned);
}
