/* Cues, operations, the state and dumps as JSON. */
#include "runtime/live/cue_json.h"

#include "base/text.h"
#include "record/json.h"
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

static void put_name(struct bytes *out, const char *name) {
    bytes_append_text(out, ",\"");
    bytes_append_text(out, name);
    bytes_append_text(out, "\":");
}

void cue_json_put_number(struct bytes *out, const char *name, int64_t number, int places) {
    put_name(out, name);
    json_put_decimal(out, number, places);
}

void cue_json_put_member(struct bytes *out, const char *name, const struct type *type,
                         const void *value) {
    put_name(out, name);
    json_put(out, type, value);
}

/* A long message may have been cut in the middle of a character. */
void cue_json_put_message(struct bytes *out, const char *message) {
    struct bytes whole = {0};
    bytes_append(&whole, message, text_valid_prefix(message, strlen(message)));
    json_put_text(out, bytes_text(&whole));
    bytes_release(&whole);
}

void cue_json_put_session(struct bytes *out, const struct live_about *about) {
    if (about->session)
        cue_json_put_number(out, "session", about->session, 0);
    else
        bytes_append_text(out, ",\"session\":null");
}

/* The key of the `index`th member of an object whose keys are the user's. */
static void put_key(struct bytes *out, size_t index, const char *key) {
    bytes_append_text(out, index ? "," : "");
    json_put_text(out, key);
    bytes_append_text(out, ":");
}

static void put_trend(struct bytes *out, const struct trend *trend) {
    json_put(out, &type_trend,
             &(struct trend){.rate = trend->rate, .min = trend->min, .max = trend->max});
}

/* By name, as they are at that time; and how those that change by themselves go on from there. */
static void put_vars(struct bytes *out, struct vars vars, int64_t at_us) {
    size_t trends = 0;
    bytes_append_text(out, ",\"vars\":{");
    for (size_t i = 0; i < vars.count; i++) {
        struct var now = trend_advance(vars.items[i], at_us);
        put_key(out, i, now.name);
        json_put(out, &type_value, &now.value);
    }
    for (size_t i = 0; i < vars.count; i++) {
        if (!vars.items[i].trend.rate.value)
            continue;
        bytes_append_text(out, trends ? "" : "},\"trends\":{");
        put_key(out, trends++, vars.items[i].name);
        put_trend(out, &vars.items[i].trend);
    }
    bytes_append_text(out, "}");
}

/* All of a struct's members but the first, with which the caller has opened the object. */
static void put_rest(struct bytes *out, const struct type *type, const void *value,
                     const char *const *promised, int64_t at_us) {
    for (const struct member *member = type->members + 1; member < type->members + type->count;
         member++) {
        const void *part = (const char *)value + member->offset;
        /* The second of a cue's is its time. */
        if (member != type->members + 1 && type_is_default(member->type, part) &&
            !is_among(promised, member->name))
            continue;
        if (member->type == &type_vars)
            put_vars(out, *(const struct vars *)part, at_us);
        else
            cue_json_put_member(out, member->name, member->type, part);
    }
    bytes_append_text(out, "}");
}

/* To a client, `state` is the world's. */
const char *cue_json_cue_name(const struct type *kinds, int64_t kind) {
    return strcmp(kinds->names[kind], "state") != 0 ? kinds->names[kind] : "character_state";
}

static int64_t number_in(const void *value, const struct member *member) {
    return *(const int64_t *)((const char *)value + member->offset);
}

static void put_cue(struct bytes *out, const struct type *type, const void *cue, int64_t seq) {
    const char *kind = cue_json_cue_name(type->members[0].type, number_in(cue, &type->members[0]));
    bytes_append_text(out, "{\"cue\":");
    json_put_text(out, kind);
    if (seq)
        cue_json_put_number(out, "seq", seq, 0);
    put_rest(out, type, cue, promised_by(kind), number_in(cue, &type->members[1]));
}

void cue_json_begin_cue(struct bytes *out, const char *kind, int64_t seq, int64_t at_us) {
    bytes_append_text(out, "{\"cue\":");
    json_put_text(out, kind);
    cue_json_put_number(out, "seq", seq, 0);
    cue_json_put_member(out, "at_ms", &type_time, &at_us);
}

void cue_json_put_cue(struct bytes *out, const struct live_cue *cue, int64_t seq) {
    put_cue(out, record_kinds[cue->kind].type, cue->value, seq);
}

void cue_json_put_op(struct bytes *out, const struct op *op, int64_t tick) {
    bytes_append_text(out, "{\"op\":");
    json_put_decimal(out, op->id, 0);
    cue_json_put_number(out, "tick", tick, 0);
    put_rest(out, &type_op, op, (const char *const[]){"sim_ms", "actor", NULL}, op->stamp_us);
}

static void put_cues(struct bytes *out, const char *name, const struct type *type,
                     const void *cues) {
    struct any_list list = type_list(cues);
    put_name(out, name);
    bytes_append_text(out, "[");
    for (size_t i = 0; i < list.count; i++) {
        bytes_append_text(out, i ? "," : "");
        put_cue(out, type, (const char *)list.items + i * type->size, 0);
    }
    bytes_append_text(out, "]");
}

static void put_entity(struct bytes *out, const struct live_entity *entity, int64_t at_us) {
    bytes_append_text(out, "{\"at\":");
    json_put(out, &type_point, &entity->at);
    cue_json_put_member(out, "facing", &type_milli, &entity->facing);
    put_vars(out, entity->vars, at_us);
    put_cues(out, "clips", &type_cue, &entity->clips);
    if (entity->move) {
        put_name(out, "move");
        put_cue(out, &type_cue, entity->move, 0);
    }
    if (entity->like)
        cue_json_put_member(out, "like", &type_text, &entity->like);
    if (entity->parent)
        cue_json_put_member(out, "parent", &type_text, &entity->parent);
    if (entity->socket)
        cue_json_put_member(out, "socket", &type_text, &entity->socket);
    bytes_append_text(out, "}");
}

void cue_json_put_state(struct bytes *out, const struct live_state *state) {
    cue_json_put_number(out, "tick", state->tick, 0);
    bytes_append_text(out, ",\"entities\":{");
    for (size_t i = 0; i < state->entities.count; i++) {
        put_key(out, i, state->entities.items[i].name);
        put_entity(out, &state->entities.items[i], state->at_us);
    }
    bytes_append_text(out, "},\"doors\":{");
    for (size_t i = 0; i < state->doors.count; i++) {
        const struct cue *door = &state->doors.items[i];
        put_key(out, i, door->door);
        bytes_printf(out, "{\"open\":%s,\"locked\":%s}", door->open.value ? "true" : "false",
                     door->locked.value ? "true" : "false");
    }
    bytes_append_text(out, "}");
    put_cues(out, "demolitions", &type_cue, &state->demolitions);
    put_cues(out, "ambience", &type_audio_cue, &state->ambience);
}

static void put_dump_entry(struct bytes *out, const struct dump_entry *entry) {
    struct bytes channels = {0};
    channels_put_text(&channels, entry->channels);
    bytes_append_text(out, "{\"op\":");
    json_put_decimal(out, entry->op, 0);
    cue_json_put_member(out, "kind", &type_op_kind, &entry->kind);
    cue_json_put_member(out, "barrier", &type_bool, &entry->barrier);
    put_name(out, "channels");
    json_put_text(out, bytes_text(&channels));
    if (entry->blocked_by)
        cue_json_put_number(out, "blocked_by", entry->blocked_by, 0);
    else
        bytes_append_text(out, ",\"blocked_by\":null");
    bytes_append_text(out, "}");
    out->failed |= channels.failed;
    bytes_release(&channels);
}

void cue_json_put_dump(struct bytes *out, const struct dump *dump) {
    bytes_append_text(out, ",\"dump\":{\"reason\":");
    json_put_text(out, dump->reason);
    cue_json_put_member(out, "at_ms", &type_time, &dump->at_us);
    cue_json_put_number(out, "total", dump->total, 0);
    bytes_append_text(out, ",\"entries\":[");
    for (size_t i = 0; i < dump->entries.count; i++) {
        bytes_append_text(out, i ? "," : "");
        put_dump_entry(out, &dump->entries.items[i]);
    }
    bytes_append_text(out, "]}");
}
