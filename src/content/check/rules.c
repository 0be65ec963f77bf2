/* Checking the Lua rules, and collecting the names that they mention. */
#include "content/check/checker.h"

#include "content/names.h"
#include "rules/rules.h"

#include <string.h>

/* The commands that change where an actor can walk, or where it starts from. */
static const char *const rearranging[] = {"demolish", "door", "place", "move", "parent", "spawn"};

/* Lua calls this, so it must not use the pool: a pool's failure would longjmp across Lua's frames.
 */
static void gather(void *context, const char *text, int line) {
    bytes_append(context, &line, sizeof line);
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

/* Returns the opening quote of start("NAME", or start("NAME") in the line, or NULL. */
static const char *find_start(const char *line, const char *name) {
    size_t size = strlen(name);
    for (const char *at = line; (at = after_word(line, at, "start"));) {
        const char *quote = *at == '(' ? at + 1 + strspn(at + 1, " \t") : "";
        if ((*quote == '"' || *quote == '\'') && !strncmp(quote + 1, name, size) &&
            quote[size + 1] == *quote && quote[size + 2] && strchr(",)", quote[size + 2]))
            return quote;
    }
    return NULL;
}

static void check_start(struct inspector *inspector, const char *line, int number,
                        const char *name) {
    const struct content *content = inspector->content;
    const char *quote = map_get_text(&content->programs, name) ? NULL : find_start(line, name);
    if (!quote)
        return;
    struct nearest nearest = {.word = name};
    names_offer(&nearest, &content->names->programs);
    struct position at =
        position_after((struct position){(uint32_t)number, 1}, line, (size_t)(quote - line));
    struct error cause;
    error_set(&cause, STATUS_BAD_INPUT, "unknown interaction \"%s\"", name);
    if (nearest.best)
        error_set(&cause, STATUS_BAD_INPUT, "%s; did you mean \"%s\"?", cause.message,
                  nearest.best);
    inspector_add(inspector, (struct finding){.error = true,
                                              .check = "rules",
                                              .place = {content->rules_path, at.line, at.column},
                                              .message = cause.message});
}

static void read_strings(struct inspector *inspector) {
    char *line = pool_copy_text(inspector->pool, inspector->content->rules.text);
    char *next = line;
    int reached = 0;
    for (size_t at = 0; at < inspector->strings.size;) {
        int number = 0;
        memcpy(&number, inspector->strings.data + at, sizeof number);
        const char *text = (const char *)inspector->strings.data + at + sizeof number;
        at += sizeof number + strlen(text) + 1;
        map_put_text(inspector->pool, &inspector->mentioned, text, text);
        for (; reached < number && *next; reached++) {
            line = next;
            next += strcspn(next, "\n");
            if (*next)
                *next++ = '\0';
        }
        check_start(inspector, line, number, text);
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
    read_strings(inspector);
    return true;
}
