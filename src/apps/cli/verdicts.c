/* Verdicts as text and as JSON. */
#include "apps/cli/verdicts.h"

#include <string.h>

void verdicts_describe(struct bytes *text, const struct content *content,
                       const struct test_run *trial, size_t index) {
    const struct verdict *verdict = &trial->verdicts.items[index];
    struct place at = content_place(content, content->queries_written[index]);
    bytes_printf(text, "%s:%u:%u: %s: ", at.file, at.line, at.column, verdict->name);
    if (!verdict->value && verdict->detail)
        bytes_append_text(text, verdict->detail);
    else
        bytes_printf(text, "it gave %s", verdict->value ? verdict->value : "NULL");
    if (verdict->value && verdict->detail)
        bytes_printf(text, " (%s)", verdict->detail);
}

void verdicts_trace(const struct failure *failure, void (*take)(void *context, const char *line),
                    void *context) {
    char lines[sizeof failure->traceback];
    char *rest = NULL;
    memcpy(lines, failure->traceback, sizeof lines);
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        take(context, line);
}

json_t *verdicts_trace_json(const struct failure *failure) {
    return cli_json_text(*failure->traceback ? failure->traceback : NULL);
}

void verdicts_print(struct output *out, const struct content *content,
                    const struct test_run *trial) {
    for (size_t i = 0; i < trial->verdicts.count; i++) {
        if (trial->verdicts.items[i].passed) {
            output_line(out, "ok     %s", trial->verdicts.items[i].name);
            continue;
        }
        struct bytes text = {0};
        verdicts_describe(&text, content, trial, i);
        output_line(out, "FAILED %s", bytes_text(&text));
        bytes_release(&text);
    }
}

static json_t *value_json(const char *text) {
    json_t *number = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    if (json_is_number(number))
        return number;
    json_decref(number);
    return cli_json_text(text);
}

json_t *verdicts_json(const struct content *content, const struct test_run *trial) {
    json_t *all = json_array();
    for (size_t i = 0; i < trial->verdicts.count; i++) {
        const struct verdict *verdict = &trial->verdicts.items[i];
        struct place at = content_place(content, content->queries_written[i]);
        json_array_append_new(all, json_pack("{so sb so so so sI}", "name",
                                             cli_json_text(verdict->name), "passed",
                                             verdict->passed, "value", value_json(verdict->value),
                                             "detail", cli_json_text(verdict->detail), "file",
                                             cli_json_text(at.file), "line", (json_int_t)at.line));
    }
    return all;
}
