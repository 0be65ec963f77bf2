/* Finding the key and the wording of each kind of cause. */
#include "apps/testing/cause.h"

#include "content/limits.h"
#include "platform/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STDERR_BYTES = 2000 };

static const char *const kind_names[CAUSE_KINDS] = {
    [CAUSE_NEVER] = "never",        [CAUSE_ERROR] = "error",     [CAUSE_EXPECT] = "expect",
    [CAUSE_CRASH] = "crash",        [CAUSE_TIMEOUT] = "timeout", [CAUSE_DIVERGENCE] = "divergence",
    [CAUSE_SOMETIMES] = "sometimes"};

static const char digits[] = "0123456789";

bool cause_is_same(const struct cause *a, const struct cause *b) {
    return a->kind == b->kind && !strcmp(a->key, b->key);
}

const char *cause_kind_name(enum cause_kind kind) {
    return kind_names[kind];
}

enum cause_kind cause_kind_named(const char *name) {
    for (int kind = CAUSE_UNSET + 1; kind < CAUSE_KINDS; kind++)
        if (text_equal(name, kind_names[kind]))
            return (enum cause_kind)kind;
    return CAUSE_UNSET;
}

/* Adds to a text, which stays one line of UTF-8. What does not fit is left out. */
PRINTF_LIKE(3, 4) static void append(char *text, size_t room, const char *format, ...) {
    size_t size = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + size, room - size, format, arguments);
    va_end(arguments);
    text_make_valid(text);
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = ' ';
}

struct cause cause_of_name(enum cause_kind kind, const char *name, struct maybe_int at_us) {
    struct cause cause = {.kind = kind, .at_us = at_us};
    append(cause.key, sizeof cause.key, "%s", name);
    append(cause.what, sizeof cause.what, "%s: %s", cause_kind_name(kind), name);
    return cause;
}

struct cause cause_of_verdict(const struct verdict *verdict) {
    static const enum cause_kind kinds[] = {[EXPECT_QUERY] = CAUSE_EXPECT,
                                            [EXPECT_NEVER] = CAUSE_NEVER,
                                            [EXPECT_SOMETIMES] = CAUSE_SOMETIMES};
    struct cause cause = cause_of_name(kinds[verdict->kind], verdict->name, verdict->at_us);
    if (verdict->kind == EXPECT_QUERY)
        cause.manner = verdict->value ? MANNER_FALSE : MANNER_NO_VALUE;
    return cause;
}

/* Returns the colon of the ":LINE: " that ends a leading "FILE:LINE: ", or NULL. */
static const char *find_line(const char *message) {
    const char *end = strstr(message, ": ");
    const char *number = end;
    while (number && number > message && strchr(digits, number[-1]))
        number--;
    return number && number < end && number > message + 1 && number[-1] == ':' ? number - 1 : NULL;
}

/* Skips the part of a message that says where and when. */
static const char *skip_place(const char *message) {
    if (find_line(message) || text_begins_any_case(message, "the command ")) {
        const char *end = strstr(message, ": ");
        message = end ? end + 2 : message;
    }
    if (strncmp(message, "at ", 3) != 0)
        return message;
    const char *unit = message + 3 + strspn(message + 3, "0123456789.");
    return strncmp(unit, " s: ", 4) ? message : unit + 4;
}

/* Copies and other spawned entities nearly always have a digit or an underscore in their names. */
static bool is_name_or_number(const struct content *content, const char *text, size_t size) {
    char word[LIMIT_NAME_BYTES + 1];
    (void)snprintf(word, sizeof word, "%.*s", (int)size, text);
    return strpbrk(word, "0123456789_") || (content && map_get_text(&content->kinds, word));
}

static void key_by_wording(const struct content *content, const char *text, struct cause *cause) {
    static const char gaps[] = " .,;:()[]{}\"'`-";
    while (*(text += strspn(text, gaps))) {
        size_t size = strcspn(text, gaps);
        if (!is_name_or_number(content, text, size))
            append(cause->key, sizeof cause->key, "%s%.*s", *cause->key ? " " : "", (int)size,
                   text);
        text += size;
    }
}

/* A line of an inputs file is no place: the same command has another line in each file. */
static bool is_scenario_file(const struct content *content, const char *name) {
    if (!content) {
        const char *dot = strrchr(name, '.');
        return !dot || !text_equal_any_case(dot, ".jsonl");
    }
    for (size_t i = 0; i < content->sources.count; i++)
        if (text_equal(file_name(content->sources.items[i].name), name))
            return true;
    return content->rules.name && text_equal(file_name(content->rules.name), name);
}

/* A hook that runs away meets its limit at any line of its loop, so only the hook tells such errors
 * apart. Returns what follows "(in " in the message of one, or else NULL. */
static const char *runaway_hook(const char *message) {
    static const char *const endings[] = {"is this an endless loop? (in ",
                                          "is this an endless recursion? (in ",
                                          " MB of memory (in "};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *ending = strstr(message, endings[i]);
        if (ending)
            return ending + strlen(endings[i]);
    }
    return NULL;
}

struct cause cause_of_error(const struct content *content, const char *file, int64_t line,
                            const char *message) {
    struct cause cause = {.kind = CAUSE_ERROR};
    char written[FILE_PATH_SIZE] = "";
    const char *colon = find_line(message);
    if (!(file && *file) && colon) { /* the first release recorded only the message */
        append(written, sizeof written, "%.*s", (int)(colon - message), message);
        file = written;
        line = strtoll(colon + 1, NULL, 10);
    }
    if (!file || !*file || !is_scenario_file(content, file_name(file))) {
        append(cause.what, sizeof cause.what, "%s", colon ? skip_place(message) : message);
        key_by_wording(content, skip_place(message), &cause);
        return cause;
    }
    const char *hook = runaway_hook(message);
    if (hook)
        append(cause.key, sizeof cause.key, "%s: endless %.*s", file_name(file),
               (int)strcspn(hook, " )"), hook);
    else
        append(cause.key, sizeof cause.key, "%s:%" PRId64, file_name(file), line);
    if (!colon)
        append(cause.what, sizeof cause.what, "%s:%" PRId64 ": ", file, line);
    append(cause.what, sizeof cause.what, "%s", message);
    return cause;
}

struct cause cause_of_failure(const struct content *content, const struct failure *failure) {
    struct cause cause =
        cause_of_error(content, failure->file, failure->line, failure->error.message);
    if (content)
        cause.at_us = SOME_INT(tick_start_us(failure->tick, content->tick_rate));
    return cause;
}

struct cause cause_of_death(const struct child *child, bool timed_out) {
    if (timed_out)
        return (struct cause){.kind = CAUSE_TIMEOUT, .what = "it ran out of time"};
    struct cause cause = {.kind = CAUSE_CRASH};
    struct bytes text = {0};
    child_describe_end(child, &text);
    const char *ending = bytes_text(&text);
    append(cause.what, sizeof cause.what, "%s", ending);
    append(cause.key, sizeof cause.key, "%.*s", (int)strcspn(ending, "("), ending);
    text.size = 0;
    child_append_errors(child, MOST_STDERR_BYTES, &text);
    const char *errors = bytes_text(&text);
    const char *assertion = strstr(errors, ": broken invariant: ");
    if (assertion) {
        while (assertion > errors && !strchr(" /\n", assertion[-1]))
            assertion--;
        append(cause.key, sizeof cause.key, "%.*s", (int)strcspn(assertion, " "), assertion);
        append(cause.what, sizeof cause.what, ", at %.*s", (int)strcspn(assertion, "\n"),
               assertion);
    }
    bytes_release(&text);
    return cause;
}

struct cause cause_of_divergence(const char *difference, struct maybe_int at_us) {
    struct cause cause = {.kind = CAUSE_DIVERGENCE, .at_us = at_us};
    append(cause.what, sizeof cause.what, "%s", difference);
    return cause;
}

static int64_t time_of(const struct cause *cause) {
    return cause->at_us.set ? cause->at_us.value : INT64_MAX;
}

void causes_add(struct causes *causes, const struct cause *cause) {
    size_t place = causes->count;
    while (place && time_of(&causes->items[place - 1]) > time_of(cause))
        place--;
    if (place == CAUSES_MOST || causes_find(causes, cause))
        return;
    causes->count += causes->count < CAUSES_MOST;
    memmove(&causes->items[place + 1], &causes->items[place],
            (causes->count - 1 - place) * sizeof *cause);
    causes->items[place] = *cause;
}

void causes_add_run(struct causes *causes, const struct content *content,
                    const struct test_run *run, const struct error *error) {
    for (size_t i = 0; i < run->verdicts.count; i++) {
        const struct verdict *verdict = &run->verdicts.items[i];
        if (!verdict_fails_session(verdict) || (error->status && verdict->kind == EXPECT_QUERY))
            continue;
        struct cause cause = cause_of_verdict(verdict);
        causes_add(causes, &cause);
    }
    if (!error->status)
        return;
    struct cause cause = run->result.failure.error.status
                             ? cause_of_failure(content, &run->result.failure)
                             : cause_of_error(content, NULL, 0, error->message);
    causes_add(causes, &cause);
}

const struct cause *causes_find(const struct causes *causes, const struct cause *cause) {
    for (size_t i = 0; i < causes->count; i++)
        if (cause_is_same(&causes->items[i], cause))
            return &causes->items[i];
    return NULL;
}
