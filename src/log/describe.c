/* Describing operations and other records in a few words. */
#include "log/describe.h"

#include "record/writer.h"

#include <string.h>

static void put_points(struct bytes *out, struct points points) {
    bytes_append_text(out, "to ");
    json_put(out, &type_point, &points.items[points.count - 1]);
    bytes_append_text(out, " (");
    json_put_decimal(out, points_length(points), type_milli.places);
    bytes_append_text(out, " m)");
}

static void put_vars(struct bytes *out, struct vars vars) {
    for (size_t i = 0; i < vars.count; i++) {
        bytes_printf(out, "%s%s = ", i ? ", " : "", vars.items[i].name ? vars.items[i].name : "");
        json_put(out, &type_value, &vars.items[i].value);
        if (vars.items[i].trend.rate.set) {
            bytes_append_text(out, " at ");
            json_put_decimal(out, vars.items[i].trend.rate.value, TREND_RATE_PLACES);
            bytes_append_text(out, " a second");
        }
    }
}

static void put_member(struct bytes *out, const struct member *member, const void *value) {
    const struct type *type = member->type;
    if (type == &type_points) {
        put_points(out, *(const struct points *)value);
    } else if (type == &type_vars) {
        put_vars(out, *(const struct vars *)value);
    } else if (type == &type_bool) {
        bytes_append_text(out, member->name);
    } else if (type == &type_text || type->names) {
        bytes_printf(out, "%s %s", member->name,
                     type->names ? type->names[*(const int64_t *)value]
                                 : *(const char *const *)value);
    } else if (type->item && type->item->members) {
        bytes_printf(out, "%s %zu", member->name, type_list(value).count);
    } else {
        bytes_printf(out, "%s ", member->name);
        json_put(out, type, value);
    }
}

static void put_members(struct bytes *out, size_t start, const struct type *type, const void *value,
                        unsigned first_key) {
    for (const struct member *member = type->members; member < type->members + type->count;
         member++) {
        const void *part = (const char *)value + member->offset;
        if (member->key < first_key || (member->key >= FIRST_NOTE_KEY && !cue_shows_notes(type)) ||
            type_is_default(member->type, part))
            continue;
        bytes_append_text(out, out->size > start ? ", " : "");
        put_member(out, member, part);
    }
}

void describe_members(struct bytes *out, const struct type *type, const void *value,
                      unsigned first_key) {
    put_members(out, out->size, type, value, first_key);
}

/* Appends the clips of each track, as "ann: sit idle; bob: wave". */
static void put_tracks(struct bytes *out, const struct op *op) {
    for (size_t i = 0; i < op->controllers.count; i++) {
        const struct controller *controller = &op->controllers.items[i];
        if (!i || controller->track != controller[-1].track)
            bytes_printf(out, "%s%s%s%s:", i ? "; " : "",
                         controller->actor ? controller->actor : "", controller->part ? "." : "",
                         controller->part ? controller->part : "");
        bytes_printf(out, controller->skippable ? " (%s)" : " %s",
                     controller->clip ? controller->clip : "");
    }
}

void describe_op(struct bytes *out, const struct op *op) {
    size_t start = out->size;
    struct op rest = *op;
    rest.controllers.count = 0;
    rest.events.count = 0;
    put_tracks(out, op);
    put_members(out, start, &type_op, &rest, OP_FIRST_PAYLOAD_KEY);
    for (size_t i = 0; i < op->events.count; i++)
        bytes_printf(out, "%s %s", i ? "" : "; events",
                     op->events.items[i].name ? op->events.items[i].name : "");
}

void describe_reload(struct bytes *out, const struct reload *reload) {
    struct writer json = writer_json(out);
    writer_begin_object(&json, NULL);
    writer_text(&json, "reload", reload->scenario);
    writer_value(&json, "content_hash", &type_hash, &reload->content_hash);
    writer_end_object(&json);
}

void describe_invariant(struct bytes *out, const struct invariant *invariant) {
    bool is_never = invariant->kind == INVARIANT_NEVER;
    bytes_printf(out, "%s \"%s\" %s", is_never ? "never" : "sometimes",
                 invariant->name ? invariant->name : "", is_never ? "is broken" : "holds");
    if (invariant->text)
        bytes_printf(out, ": %s", invariant->text);
}

bool describe_input_is_reload(const struct input *input) {
    return text_equal(input->kind, "reload");
}

bool describe_input_names(const struct input *input, const char *entity) {
    size_t size = strlen(entity);
    const char *command = input->command ? input->command : "";
    for (const char *at = strchr(command, '"'); at; at = strchr(at + 1, '"'))
        if (strncmp(at + 1, entity, size) == 0 && (at[size + 1] == '"' || at[size + 1] == '.'))
            return true;
    return false;
}
