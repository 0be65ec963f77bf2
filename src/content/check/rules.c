/* Checking the Lua rules, and collecting the names that they mention. */
#include "content/check/checker.h"

#include "rules/rules.h"

#include <string.h>

/* The commands that change where an actor can walk, or where it starts from. */
static const char *const rearranging[] = {"demolish", "door", "place", "move", "parent", "spawn"};

/* Lua calls this, so it must not use the pool: a pool's failure would longjmp across Lua's frames.
 */
static void gather(void *context, const char *text, int line) {
    (void)line;
    bytes_append(context, text, strlen(text) + 1);
}

static bool is_letter(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Finds the next `word` that is a whole identifier and not a field. Returns the text after it and
 * any blanks, or NULL. */
static const char *after_word(const char *text, const char *from, const char *word) {
    for (const char *at = from; (at = strstr(at, word)); at++) {
        const char *end = at + strlen(word);
        if ((at == text || !(is_letter(at[-1]) || strchr(".:", at[-1]))) && !is_letter(*end))
            return end + strspn(end, " \t");
    }
    return NULL;
}

static bool has_key(const char *text, const char *key) {
    for (const char *at = text; (at = after_word(text, at, key));)
        if (*at == '=')
            return true;
    return false;
}

static void note_strings(struct inspector *inspector) {
    for (size_t at = 0; at < inspector->strings.size;) {
        const char *text = (const char *)inspector->strings.data + at;
        at += strlen(text) + 1;
        map_put_text(inspector->pool, &inspector->mentioned, text, text);
    }
}

bool inspect_rules(struct inspector *inspector) {
    const struct content *content = inspector->content;
    if (!content->rules.name)
        return true;
    for (size_t i = 0; i < COUNT_OF(rearranging); i++)
        inspector->rules_rearrange |= has_key(content->rules.text, rearranging[i]);
    struct error error;
    if (rules_check(&(struct source){content->rules_path, content->rules.text}, gather,
                    &inspector->strings, &error)) {
        inspector_add_refusal(inspector, "rules", error);
        return false;
    }
    if (inspector->strings.failed)
        pool_fail_no_memory(inspector->pool);
    note_strings(inspector);
    inspect_rule_names(inspector);
    return true;
}
