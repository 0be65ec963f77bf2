/* A divergence, printed for people or as JSON. */
#include "apps/cli/report.h"

#include "apps/cli/rows.h"
#include "apps/text/plural.h"
#include "apps/text/times.h"
#include "base/text.h"
#include "log/describe.h"
#include "record/json.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ROWS = 20, VALUE_WIDTH = 48, CONTEXT_WIDTH = 16 };

static bool is_continuation(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* A long value is cut down to the part around its first difference from the other. */
static void put_excerpt(struct rows *rows, const char *value, const char *other) {
    size_t start = 0;
    while (value[start] && value[start] == other[start])
        start++;
    bool fits = strlen(value) <= VALUE_WIDTH && strlen(other) <= VALUE_WIDTH;
    start = fits || start < VALUE_WIDTH - CONTEXT_WIDTH ? 0 : start - CONTEXT_WIDTH;
    while (is_continuation(value[start]))
        start--;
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
    const char *const columns[] = {"entity", "field", first, second};
    struct rows rows;
    rows_begin(&rows, out, ROWS_TABLE);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        rows_column(&rows, columns[i]);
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

void report_print(struct output *out, const struct divergence *divergence, const char *first,
                  const char *second) {
    char time[TIMES_TEXT_SIZE];
    output_printf(out, "First difference at tick %" PRId64 " (%s):\n\n", divergence->tick,
                  times_format(divergence->at_us, time));
    print_differences(out, divergence, first, second);
    const char *const names[] = {first, second};
    print_leads(out, &divergence->inputs, false, names);
    print_leads(out, &divergence->ops, true, names);
}

/* What is not JSON after all, as a recorded command may not be, stays text. */
static json_t *parsed(const char *json) {
    json_t *value = json ? json_loads(json, JSON_DECODE_ANY, NULL) : NULL;
    return value ? value : cli_json_text(json);
}

static json_t *difference_json(const struct difference *difference) {
    return json_pack("{so so so so}", "entity", cli_json_text(difference->entity), "field",
                     cli_json_text(difference->field), "recorded", parsed(difference->recorded),
                     "replayed", parsed(difference->replayed));
}

static json_t *lead_json(const struct lead *lead, bool is_op) {
    struct bytes text = {0};
    struct input input = lead->input;
    input.command = NULL;
    if (is_op)
        json_put(&text, &type_op, &lead->op);
    else
        json_put(&text, record_kinds[RECORD_INPUT].type, &input);
    json_t *json = json_pack(
        "{sI sb sb so}", "tick", (json_int_t)lead->tick, "recorded_only",
        lead->side == LEAD_RECORDED_ONLY, "replayed_only", lead->side == LEAD_REPLAYED_ONLY,
        "other_tick", lead->other_tick.set ? json_integer(lead->other_tick.value) : json_null());
    json_t *members = json_loads(bytes_text(&text), 0, NULL);
    bytes_release(&text);
    if (json_object_update_new(json, members) == 0 &&
        (!lead->file || json_object_set_new(json, "file", cli_json_text(lead->file)) == 0) &&
        (is_op || json_object_set_new(json, "command", parsed(lead->input.command)) == 0))
        return json;
    json_decref(json);
    return NULL;
}

/* Takes both references. */
static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *leads_json(const struct leads *leads, bool ops) {
    json_t *array = json_array();
    for (size_t i = 0; i < leads->count; i++)
        array = append(array, lead_json(&leads->items[i], ops));
    return array;
}

json_t *report_json(const struct divergence *divergence) {
    json_t *fields = json_array();
    for (size_t i = 0; i < divergence->differences.count; i++)
        fields = append(fields, difference_json(&divergence->differences.items[i]));
    json_t *json = json_pack("{sI so}", "tick", (json_int_t)divergence->tick, "at_ms",
                             cli_json_decimal(divergence->at_us, type_time.places));
    bool failed = json_object_update(json, json_array_get(fields, 0)) != 0;
    json_t *rest = json_pack(
        "{so sI so so}", "fields", fields, "more", (json_int_t)divergence->more, "inputs",
        leads_json(&divergence->inputs, false), "ops", leads_json(&divergence->ops, true));
    if (json_object_update_new(json, rest) == 0 && !failed)
        return json;
    json_decref(json);
    return NULL;
}
