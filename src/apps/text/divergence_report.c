/* A divergence, printed for people or as JSON. */
#include "apps/text/divergence_report.h"

#include "apps/text/rows.h"
#include "apps/text/times.h"
#include "log/describe.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

enum { MOST_ROWS = 20, VALUE_WIDTH = 48, CONTEXT_WIDTH = 16 };

/* A long value is cut down to the part around its first difference from the other. */
static void put_excerpt(struct rows *rows, const char *value, const char *other) {
    size_t start = 0;
    while (value[start] && value[start] == other[start])
        start++;
    bool fits = strlen(value) <= VALUE_WIDTH && strlen(other) <= VALUE_WIDTH;
    start = fits || start < VALUE_WIDTH - CONTEXT_WIDTH ? 0 : start - CONTEXT_WIDTH;
    start = text_fit(value, strlen(value), start);
    size_t size = text_valid_prefix(value + start, strnlen(value + start, VALUE_WIDTH));
    char excerpt[VALUE_WIDTH + sizeof "......"];
    (void)snprintf(excerpt, sizeof excerpt, "%s%.*s%s", start ? "..." : "", (int)size,
                   value + start, value[start + size] ? "..." : "");
    rows_text(rows, excerpt);
}

static void print_differences(struct output *out, const struct divergence *divergence,
                              const char *first, const char *second) {
    size_t count = divergence->differences.count;
    size_t shown = count < MOST_ROWS ? count : MOST_ROWS;
    struct rows rows;
    rows_begin(&rows, out, ROWS_TABLE);
    rows_columns(&rows, (const char *[]){"entity", "field", first, second, NULL});
    for (size_t i = 0; i < shown; i++) {
        const struct difference *difference = &divergence->differences.items[i];
        rows_text(&rows, difference->entity ? difference->entity : "-");
        rows_text(&rows, difference->field);
        put_excerpt(&rows, difference->recorded, difference->replayed);
        put_excerpt(&rows, difference->replayed, difference->recorded);
    }
    rows_end(&rows);
    int64_t more = (int64_t)(count - shown) + divergence->more;
    if (more)
        output_line(out, "and %" PRId64 " more", more);
}

static const char *or_blank(const char *text) {
    return text ? text : "";
}

/* `names` are the two runs'. */
static void put_side(struct bytes *line, const struct lead *lead, const char *const names[2]) {
    int64_t later = lead->other_tick.value - lead->tick;
    int64_t ticks = later < 0 ? -later : later;
    bytes_printf(line, "  (%s only", names[lead->side == LEAD_REPLAYED_ONLY]);
    if (lead->other_tick.set)
        bytes_printf(line, "; the other has it %" PRId64 " tick%s %s, at tick %" PRId64, ticks,
                     plural(ticks), later > 0 ? "later" : "earlier", lead->other_tick.value);
    bytes_append_text(line, ")");
}

static void print_leads(struct output *out, const struct leads *leads, bool ops,
                        const char *const names[2]) {
    if (leads->count)
        output_printf(out, "\n%s that led there:\n", ops ? "Operations" : "Inputs");
    struct bytes line = {0};
    for (const struct lead *lead = leads->items; lead < leads->items + leads->count; lead++) {
        line.size = 0;
        if (ops) {
            bytes_printf(&line, "op %" PRId64 " %s %s  ", lead->op.id,
                         or_blank(op_kind_name(lead->op.kind)), or_blank(lead->op.actor));
            describe_op(&line, &lead->op);
        } else {
            bytes_printf(&line, "%s %s", or_blank(type_origin.names[lead->input.origin]),
                         or_blank(lead->input.command));
        }
        int64_t number = ops ? lead->op.line : lead->input.line;
        if (lead->file)
            bytes_printf(&line, "  (%s:%" PRId64 ")", lead->file, number);
        else if (number)
            bytes_printf(&line, "  (line %" PRId64 ")", number);
        if (lead->side)
            put_side(&line, lead, names);
        output_line(out, "  tick %" PRId64 "  %s", lead->tick, bytes_text(&line));
    }
    bytes_release(&line);
}

void divergence_print(struct output *out, const struct divergence *divergence, const char *first,
                      const char *second) {
    char time[TIMES_TEXT_SIZE];
    output_printf(out, "First difference at tick %" PRId64 " (%s):\n\n", divergence->tick,
                  times_format(divergence->at_us, time));
    print_differences(out, divergence, first, second);
    const char *const names[] = {first, second};
    print_leads(out, &divergence->inputs, false, names);
    print_leads(out, &divergence->ops, true, names);
}

/* Text that is not JSON, as a recorded command may not be, is written as a string. */
static void write_parsed(struct writer *json, const char *key, const char *text) {
    json_t *value = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    if (value)
        writer_parsed(json, key, value);
    else
        writer_text(json, key, text);
    json_decref(value);
}

static void write_difference(struct writer *json, const struct difference *difference) {
    writer_text(json, "entity", difference->entity);
    writer_text(json, "field", difference->field);
    write_parsed(json, "recorded", difference->recorded);
    write_parsed(json, "replayed", difference->replayed);
}

/* Unlike writer_members, this includes the record's `line`. */
static void merge_record(struct writer *json, const struct type *type, const void *value) {
    struct bytes object = {0};
    struct writer part = writer_spaced_json(&object);
    writer_value(&part, NULL, type, value);
    writer_merge(json, &object);
    bytes_release(&object);
}

static void write_leads(struct writer *json, const struct leads *leads, bool ops) {
    writer_begin_array(json, ops ? "ops" : "inputs");
    for (size_t i = 0; i < leads->count; i++) {
        const struct lead *lead = &leads->items[i];
        struct input input = lead->input;
        input.command = NULL;
        writer_begin_object(json, NULL);
        writer_int(json, "tick", lead->tick);
        writer_bool(json, "recorded_only", lead->side == LEAD_RECORDED_ONLY);
        writer_bool(json, "replayed_only", lead->side == LEAD_REPLAYED_ONLY);
        writer_value(json, "other_tick", &type_maybe_int, &lead->other_tick);
        if (ops)
            merge_record(json, &type_op, &lead->op);
        else
            merge_record(json, record_kinds[RECORD_INPUT].type, &input);
        if (lead->file)
            writer_text(json, "file", lead->file);
        if (!ops)
            write_parsed(json, "command", lead->input.command);
        writer_end_object(json);
    }
    writer_end_array(json);
}

void divergence_write_members(struct writer *json, const struct divergence *divergence) {
    writer_int(json, "tick", divergence->tick);
    writer_decimal(json, "at_ms", divergence->at_us, type_time.places);
    write_difference(json, divergence->differences.items);
    writer_begin_array(json, "fields");
    for (size_t i = 0; i < divergence->differences.count; i++) {
        writer_begin_object(json, NULL);
        write_difference(json, &divergence->differences.items[i]);
        writer_end_object(json);
    }
    writer_end_array(json);
    writer_int(json, "more", divergence->more);
    write_leads(json, &divergence->inputs, false);
    write_leads(json, &divergence->ops, true);
}

void divergence_write(struct writer *json, const char *key, const struct divergence *divergence) {
    if (!divergence) {
        writer_null(json, key);
        return;
    }
    writer_begin_object(json, key);
    divergence_write_members(json, divergence);
    writer_end_object(json);
}
