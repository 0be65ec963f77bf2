/* Cues, operations, the state and dumps, as docs/socket.md describes them. */
#include "runtime/live/cue_json.h"

#include <string.h>

static bool is_among(const char *const *names, const char *name) {
    while (*names && (**names != *name || strcmp(*names, name) != 0))
        names++;
    return *names;
}

/* Writes "trends", if any of the variables changes by itself. */
static void write_trends(struct writer *writer, struct vars vars) {
    bool is_open = false;
    for (size_t i = 0; i < vars.count; i++) {
        const struct trend *trend = &vars.items[i].trend;
        if (!trend->rate.value)
            continue;
        if (!is_open)
            writer_begin_object(writer, "trends");
        is_open = true;
        writer_value(writer, vars.items[i].name, &type_trend,
                     &(struct trend){.rate = trend->rate, .min = trend->min, .max = trend->max});
    }
    if (is_open)
        writer_end_object(writer);
}

/* Writes the variables by name, with their values at `at_us`, and then their trends. */
static void write_vars(struct writer *writer, struct vars vars, int64_t at_us) {
    writer_begin_object(writer, "vars");
    for (size_t i = 0; i < vars.count; i++) {
        struct var now = trend_advance(vars.items[i], at_us);
        writer_value(writer, now.name, &type_value, &now.value);
    }
    writer_end_object(writer);
    write_trends(writer, vars);
}

/* Writes every member of a struct but the first, which the caller has written, and closes the
 * object. A member at its default is left out, unless it is the second or is named in `always`. */
static void write_rest(struct writer *writer, const struct type *type, const void *value,
                       const char *const *always, int64_t at_us) {
    for (const struct member *member = type->members + 1; member < type->members + type->count;
         member++) {
        const void *part = (const char *)value + member->offset;
        if (member != type->members + 1 && type_is_default(member->type, part) &&
            !is_among(always, member->name))
            continue;
        if (member->type == &type_vars)
            write_vars(writer, *(const struct vars *)part, at_us);
        else
            writer_value(writer, member->name, member->type, part);
    }
    writer_end_object(writer);
}

static int64_t number_in(const void *value, const struct member *member) {
    return *(const int64_t *)((const char *)value + member->offset);
}

/* Every type of cue begins with its kind and its time. */
static void write_cue(struct writer *writer, const char *key, const struct type *type,
                      const void *cue, int64_t seq) {
    const struct cue_traits *traits = cue_traits_of(type, cue);
    writer_begin_object(writer, key);
    writer_text(writer, "cue", traits->name);
    if (seq)
        writer_int(writer, "seq", seq);
    write_rest(writer, type, cue, traits->always, number_in(cue, &type->members[1]));
}

void cue_json_write_cue(struct writer *writer, const struct live_cue *cue, int64_t seq) {
    write_cue(writer, NULL, record_kinds[cue->kind].type, cue->value, seq);
}

void cue_json_put_cue(struct bytes *out, const struct live_cue *cue, int64_t seq) {
    struct writer writer = writer_json(out);
    cue_json_write_cue(&writer, cue, seq);
}

void cue_json_write_op(struct writer *writer, const struct op *op, int64_t tick) {
    writer_begin_object(writer, NULL);
    writer_int(writer, "op", op->id);
    writer_int(writer, "tick", tick);
    write_rest(writer, &type_op, op, (const char *const[]){"sim_ms", "actor", NULL}, op->stamp_us);
}

static void write_cues(struct writer *writer, const char *key, const struct type *type,
                       const void *cues) {
    struct any_list list = type_list(cues);
    writer_begin_array(writer, key);
    for (size_t i = 0; i < list.count; i++)
        write_cue(writer, NULL, type, (const char *)list.items + i * type->size, 0);
    writer_end_array(writer);
}

/* Adds to an entity what a client needs in order to carry on from the sample. */
static void write_progress(struct writer *writer, const struct entity_sample *entity) {
    write_trends(writer, entity->vars);
    write_cues(writer, "clips", &type_cue, &entity->clips);
    if (entity->move)
        write_cue(writer, "move", &type_cue, entity->move, 0);
}

void cue_json_write_state(struct writer *writer, const struct live_sample *sample) {
    writer_int(writer, "tick", sample->tick);
    world_sample_write(writer, &sample->world,
                       (struct world_json_shape){.write_more = write_progress});
    write_trends(writer, sample->world.vars);
    write_cues(writer, "demolitions", &type_cue, &sample->world.demolitions);
    write_cues(writer, "ambience", &type_audio_cue, &sample->world.ambience);
}

static void write_dump_entry(struct writer *writer, const struct dump_entry *entry) {
    struct bytes channels = {0};
    channels_put_text(&channels, entry->channels);
    writer_begin_object(writer, NULL);
    writer_int(writer, "op", entry->op);
    writer_value(writer, "kind", &type_op_kind, &entry->kind);
    writer_bool(writer, "barrier", entry->barrier);
    writer_text(writer, "channels", bytes_text(&channels));
    writer_int_or_null(writer, "blocked_by", entry->blocked_by);
    writer_end_object(writer);
    writer->out->failed |= channels.failed;
    bytes_release(&channels);
}

void cue_json_write_dump(struct writer *writer, const struct dump *dump) {
    writer_begin_object(writer, "dump");
    writer_text(writer, "reason", dump->reason);
    writer_value(writer, "at_ms", &type_time, &dump->at_us);
    writer_int(writer, "total", dump->total);
    writer_begin_array(writer, "entries");
    for (size_t i = 0; i < dump->entries.count; i++)
        write_dump_entry(writer, &dump->entries.items[i]);
    writer_end_array(writer);
    writer_end_object(writer);
}
