/* Cues, operations, the state and dumps, as docs/socket.md describes them. */
#include "runtime/live/cue_json.h"

#include "record/trend.h"

#include <string.h>

/* A member at its default is left out, except those that a client is promised. */
static const struct promise {
    const char *cue;
    const char *members[8];
} promises[] = {
    {"move", {"points", "speed"}},
    {"stop", {"at", "facing"}},
    {"clip", {"controller", "clip", "part", "offset_ms", "rate", "blend_ms", "loop"}},
    {"clip_end", {"controller", "clip", "part", "offset_ms", "rate", "blend_ms", "loop"}},
    {"parent", {"parent", "socket"}},
    {"spawn", {"like", "vars"}},
    {"demolish", {"at", "radius_m"}},
    {"ambience", {"source", "sound", "level"}},
};

static const char *const *promised_by(const char *cue) {
    static const char *const nothing[] = {NULL};
    for (size_t i = 0; i < COUNT_OF(promises); i++)
        if (!strcmp(promises[i].cue, cue))
            return promises[i].members;
    return nothing;
}

static bool is_among(const char *const *names, const char *name) {
    while (*names && (**names != *name || strcmp(*names, name) != 0))
        names++;
    return *names;
}

/* Writes the variables by name, with their values at `at_us`. Those that change by themselves are
 * also listed under "trends". */
static void write_vars(struct writer *writer, struct vars vars, int64_t at_us) {
    bool has_trends = false;
    writer_begin_object(writer, "vars");
    for (size_t i = 0; i < vars.count; i++) {
        struct var now = trend_advance(vars.items[i], at_us);
        writer_value(writer, now.name, &type_value, &now.value);
        has_trends |= vars.items[i].trend.rate.value != 0;
    }
    writer_end_object(writer);
    if (!has_trends)
        return;
    writer_begin_object(writer, "trends");
    for (const struct var *var = vars.items; var < vars.items + vars.count; var++) {
        struct trend shown = {
            .rate = var->trend.rate, .min = var->trend.min, .max = var->trend.max};
        if (shown.rate.value)
            writer_value(writer, var->name, &type_trend, &shown);
    }
    writer_end_object(writer);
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

/* To a client, `state` is the world's. */
const char *cue_json_cue_name(const struct type *kinds, int64_t kind) {
    return strcmp(kinds->names[kind], "state") != 0 ? kinds->names[kind] : "character_state";
}

static int64_t number_in(const void *value, const struct member *member) {
    return *(const int64_t *)((const char *)value + member->offset);
}

/* Every type of cue begins with its kind and its time. */
static void write_cue(struct writer *writer, const char *key, const struct type *type,
                      const void *cue, int64_t seq) {
    const char *kind = cue_json_cue_name(type->members[0].type, number_in(cue, &type->members[0]));
    writer_begin_object(writer, key);
    writer_text(writer, "cue", kind);
    if (seq)
        writer_int(writer, "seq", seq);
    write_rest(writer, type, cue, promised_by(kind), number_in(cue, &type->members[1]));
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

static void write_entity(struct writer *writer, const struct live_entity *entity, int64_t at_us) {
    writer_begin_object(writer, entity->name);
    writer_point(writer, "at", entity->at);
    writer_value(writer, "facing", &type_milli, &entity->facing);
    write_vars(writer, entity->vars, at_us);
    write_cues(writer, "clips", &type_cue, &entity->clips);
    if (entity->move)
        write_cue(writer, "move", &type_cue, entity->move, 0);
    if (entity->like)
        writer_text(writer, "like", entity->like);
    if (entity->parent)
        writer_text(writer, "parent", entity->parent);
    if (entity->socket)
        writer_text(writer, "socket", entity->socket);
    writer_end_object(writer);
}

void cue_json_write_state(struct writer *writer, const struct live_state *state) {
    writer_int(writer, "tick", state->tick);
    writer_begin_object(writer, "entities");
    for (size_t i = 0; i < state->entities.count; i++)
        write_entity(writer, &state->entities.items[i], state->at_us);
    writer_end_object(writer);
    writer_begin_object(writer, "doors");
    for (size_t i = 0; i < state->doors.count; i++) {
        const struct cue *door = &state->doors.items[i];
        writer_begin_object(writer, door->door);
        writer_bool(writer, "open", door->open.value);
        writer_bool(writer, "locked", door->locked.value);
        writer_end_object(writer);
    }
    writer_end_object(writer);
    write_cues(writer, "demolitions", &type_cue, &state->demolitions);
    write_cues(writer, "ambience", &type_audio_cue, &state->ambience);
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
