/* Counting failures by cause, and reporting them as text, JSON and JUnit. */
#include "apps/testing/failures.h"

#include "base/hash.h"
#include "base/sort.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

enum { INDENT = 7 };

struct failures_addition {
    struct failures *failures;
    const struct cause *cause;
    uint64_t key;
    struct failure_group *group;
};

static void add_group(void *context) {
    struct failures_addition *addition = context;
    struct failures *failures = addition->failures;
    struct failure_group *group = POOL_NEW(&failures->pool, struct failure_group);
    group->cause = *addition->cause;
    VEC_PUSH(&failures->pool, &failures->groups, group);
    map_put(&failures->pool, &failures->by_cause, addition->key, group);
    addition->group = group;
}

struct failure_group *failures_group(struct failures *failures, const struct cause *cause) {
    struct failures_addition addition = {failures, cause, hash_text(cause->kind, cause->key), NULL};
    struct error ignored;
    addition.group = map_get(&failures->by_cause, addition.key);
    if (!addition.group)
        (void)pool_run(&failures->pool, add_group, &addition, &ignored);
    return addition.group;
}

struct failure_group *failures_count(struct failures *failures, const struct cause *cause,
                                     uint64_t seed) {
    struct failure_group *group = failures_group(failures, cause);
    if (group && !group->count++) {
        group->cause = *cause;
        group->seed = seed;
    }
    return group;
}

static int by_count(const void *left, const void *right) {
    const struct failure_group *a = *(struct failure_group *const *)left;
    const struct failure_group *b = *(struct failure_group *const *)right;
    if (a->count != b->count)
        return compare_numbers(b->count, a->count);
    if (a->cause.kind != b->cause.kind)
        return compare_numbers(a->cause.kind, b->cause.kind);
    return strcmp(a->cause.key, b->cause.key);
}

void failures_sort(struct failures *failures) {
    sort_items(failures->groups.items, failures->groups.count, sizeof(struct failure_group *),
               by_count);
}

int64_t failures_unmet(const struct failures *failures) {
    int64_t unmet = 0;
    for (size_t i = 0; i < failures->groups.count; i++)
        unmet += !failures->groups.items[i]->count;
    return unmet;
}

void failures_release(struct failures *failures) {
    for (size_t i = 0; i < failures->groups.count; i++) {
        struct failure_group *group = failures->groups.items[i];
        bytes_release(&group->inputs);
        bytes_release(&group->command);
        bytes_release(&group->detail);
        bytes_release(&group->log);
    }
    pool_release(&failures->pool);
    *failures = (struct failures){.unit = failures->unit};
}

void failures_write_cause(struct writer *json, const struct cause *cause) {
    writer_text(json, "kind", cause_kind_name(cause->kind));
    writer_text(json, "key", cause->key);
    writer_text(json, "what", cause->what);
    writer_value(json, "at_us", &type_maybe_int, &cause->at_us);
}

bool failures_read_cause(json_t *object, struct cause *cause) {
    const char *kind = NULL;
    const char *key = NULL;
    const char *what = NULL;
    if (json_unpack(object, "{ss ss ss}", "kind", &kind, "key", &key, "what", &what))
        return false;
    const json_t *at = json_object_get(object, "at_us");
    *cause = (struct cause){.kind = cause_kind_named(kind)};
    if (json_is_integer(at))
        cause->at_us = SOME_INT(json_integer_value(at));
    (void)snprintf(cause->key, sizeof cause->key, "%s", key);
    (void)snprintf(cause->what, sizeof cause->what, "%s", what);
    return cause->kind != CAUSE_UNSET;
}

const char *example_state_name(enum example_state state) {
    static const char *const names[EXAMPLE_STATES] = {"none", "unrepeated", "whole", "partial",
                                                      "shrunk"};
    return names[state];
}

static bool is_sometimes(const struct failure_group *group) {
    return group->cause.kind == CAUSE_SOMETIMES;
}

static void put_heading(struct bytes *text, const struct failures *failures,
                        const struct failure_group *group) {
    if (!is_sometimes(group))
        bytes_printf(text, "%" PRId64 " %s%s: %s", group->count, failures->unit,
                     plural(group->count), group->cause.what);
    else if (group->count)
        bytes_printf(text, "sometimes \"%s\" held in %" PRId64 " %s%s", group->cause.key,
                     group->count, failures->unit, plural(group->count));
    else
        bytes_printf(text, "sometimes \"%s\" held in no %s", group->cause.key, failures->unit);
}

static void put_size(struct bytes *text, const struct failure_group *group) {
    bool has_shrunk = group->input_count < group->original_count;
    bytes_printf(text, "seed %" PRIu64, group->seed);
    if (group->state == EXAMPLE_UNREPEATED)
        bytes_append_text(text, ", which did not do the same when its inputs were run again");
    else if (group->state != EXAMPLE_NONE && !group->input_count)
        bytes_append_text(text, " needs no inputs");
    else if (group->state != EXAMPLE_NONE)
        bytes_printf(text, " with %" PRId64 " input%s", group->input_count,
                     plural(group->input_count));
    if (group->state == EXAMPLE_PARTIAL && has_shrunk)
        bytes_printf(text, ", partly shrunk from %" PRId64, group->original_count);
    else if (group->input_count && has_shrunk)
        bytes_printf(text, ", shrunk from %" PRId64, group->original_count);
    else if (group->input_count && group->state != EXAMPLE_SHRUNK)
        bytes_append_text(text, ", not shrunk");
}

/* Appends whole lines. A `sometimes` that has no file needs none. */
static void put_example(struct bytes *text, struct failure_group *group) {
    if (!group->count || (is_sometimes(group) && !group->command.size))
        return;
    if (group->detail.size)
        bytes_printf(text, "%s\n", bytes_text(&group->detail));
    put_size(text, group);
    if (group->command.size)
        bytes_printf(text, ":\n  %s", bytes_text(&group->command));
    bytes_append_text(text, "\n");
    if (group->log.size)
        bytes_printf(text, "the seed's whole log is %s\n", bytes_text(&group->log));
}

static enum junit_verdict verdict_of(const struct failure_group *group, bool is_whole) {
    if (is_sometimes(group) && group->count)
        return JUNIT_PASSED;
    return is_sometimes(group) && !is_whole ? JUNIT_SKIPPED : JUNIT_FAILED;
}

void failures_print(const struct failures *failures, bool is_whole, struct output *out) {
    static const char *const words[JUNIT_VERDICTS] = {
        [JUNIT_PASSED] = "ok", [JUNIT_FAILED] = "FAILED", [JUNIT_SKIPPED] = "so far"};
    struct bytes text = {0};
    for (size_t i = 0; i < failures->groups.count; i++) {
        struct failure_group *group = failures->groups.items[i];
        text.size = 0;
        put_heading(&text, failures, group);
        output_line(out, "%-*s%s", INDENT, words[verdict_of(group, is_whole)], bytes_text(&text));
        text.size = 0;
        put_example(&text, group);
        output_lines(out, INDENT, bytes_text(&text));
    }
    bytes_release(&text);
}

static void write_text(struct writer *json, const char *key, struct bytes *text) {
    writer_text(json, key, text->size ? bytes_text(text) : NULL);
}

static void write_number(struct writer *json, const char *key, bool is_known, int64_t value,
                         int places) {
    if (is_known)
        writer_decimal(json, key, value, places);
    else
        writer_null(json, key);
}

void failures_write(const struct failures *failures, const char *key, struct writer *json) {
    writer_begin_array(json, key);
    for (size_t i = 0; i < failures->groups.count; i++) {
        struct failure_group *group = failures->groups.items[i];
        bool has_file = group->inputs.size > 0;
        writer_begin_object(json, NULL);
        writer_text(json, "kind", cause_kind_name(group->cause.kind));
        if (is_sometimes(group)) {
            writer_text(json, "name", group->cause.key);
            writer_bool(json, "held", group->count > 0);
        }
        writer_text(json, "what", group->cause.what);
        writer_int(json, "count", group->count);
        write_number(json, "seed", group->count > 0, (int64_t)group->seed, 0);
        write_number(json, "at_ms", group->cause.at_us.set, group->cause.at_us.value, 3);
        write_text(json, "inputs", &group->inputs);
        write_text(json, "command", &group->command);
        writer_text(json, "example", example_state_name(group->state));
        write_number(json, "input_count", has_file, group->input_count, 0);
        write_number(json, "original_count", has_file, group->original_count, 0);
        write_text(json, "detail", &group->detail);
        write_text(json, "log", &group->log);
        writer_end_object(json);
    }
    writer_end_array(json);
}

/* A case is named by its key, so that a CI server can follow it from night to night. */
void failures_add_cases(const struct failures *failures, bool is_whole, const char *scenario,
                        struct junit *junit) {
    for (size_t i = 0; i < failures->groups.count; i++) {
        struct failure_group *group = failures->groups.items[i];
        struct bytes name = {0};
        struct bytes message = {0};
        struct bytes detail = {0};
        bytes_printf(&name, "%s, %s%s%s", scenario, cause_kind_name(group->cause.kind),
                     *group->cause.key ? ": " : "", group->cause.key);
        put_heading(&message, failures, group);
        put_example(&detail, group);
        junit_add(junit, bytes_text(&name), 0, verdict_of(group, is_whole), bytes_text(&message),
                  bytes_text(&detail));
        bytes_release(&name);
        bytes_release(&message);
        bytes_release(&detail);
    }
}
