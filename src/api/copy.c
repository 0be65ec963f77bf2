/* Copies cues and state fields to the structs of troupe.h. The copies are expanded from the
 * manifests, so a kind or a member that troupe.h lacks does not compile. */
#include "api/api.h"
#include "runtime/live/cue_json.h"

#include <string.h>

enum { FIRST_AUDIO = 100, FIRST_CHARACTER = 200 };

#define TROUPE_CUE_STATE TROUPE_CUE_CHARACTER_STATE
#define SAME_NUMBER(number, NAME)                                                                  \
    _Static_assert(TROUPE_CUE_##NAME == (number), #NAME " has another number in troupe.h");
#define CUE(number, NAME, ...) SAME_NUMBER(number, NAME)
#define AUDIO_CUE(number, NAME, ...) SAME_NUMBER(FIRST_AUDIO + (number), NAME)
#define CHARACTER_CUE(number, NAME, ...) SAME_NUMBER(FIRST_CHARACTER + (number), NAME)
#include "record/expand.inl"
_Static_assert((int)TROUPE_TEXT == VALUE_TEXT, "troupe_value_kind must follow value_kind");

/* The host gets a pointer to the first member, from which troupe_cue_json finds the rest. */
struct held_cue {
    troupe_cue shown;
    const struct arena *owner;
    struct live_cue inner;
};

#define NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))

const char *api_text(struct arena *arena, const char *text) {
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(arena_alloc(arena, size, 1), text, size);
}

const troupe_point *api_points(struct arena *arena, struct points points) {
    troupe_point *copy = points.count ? arena_alloc(arena, points.count, sizeof *copy) : NULL;
    for (size_t i = 0; i < points.count; i++)
        copy[i] = api_point(points.items[i]);
    return copy;
}

static const troupe_point *maybe_point(struct arena *arena, struct maybe_point point) {
    return api_points(arena, (struct points){&point.value, point.set});
}

static troupe_maybe maybe(struct maybe_int number) {
    return (troupe_maybe){number.set, number.set ? number.value : 0};
}

static const char *word(const struct type *type, int64_t number) {
    return (uint64_t)number < type->count ? type->names[number] : NULL;
}

static const troupe_voice *voice_of(struct arena *arena, const struct direction *direction) {
    troupe_voice *voice = NEW(arena, troupe_voice);
    *voice = (troupe_voice){.action = direction->words[VOICE_ACTION],
                            .emotion = direction->words[VOICE_EMOTION],
                            .engaged = direction->words[VOICE_ENGAGED],
                            .min = maybe(direction->min),
                            .max = maybe(direction->max),
                            .unclamps = direction->unclamps,
                            .over_us = direction->over_us};
    return voice;
}

static const troupe_tuning *tuning_of(struct arena *arena, const struct tuning *from) {
    troupe_tuning *tuning = NEW(arena, troupe_tuning);
    *tuning = (troupe_tuning){.on = maybe(from->on),
                              .min_mm = maybe(from->min_mm),
                              .max_mm = maybe(from->max_mm),
                              .volume = maybe(from->volume),
                              .falloff = word(&type_falloff, from->falloff),
                              .bed = from->bed};
    return tuning;
}

/* How a member of each type is copied to its public form. Text is not duplicated. A list sets
 * MEMBER_count too. A member of a new type needs a line here. */
#define COPY_type_int(to, member, value) (to)->member = (value)
#define COPY_type_time COPY_type_int
#define COPY_type_milli COPY_type_int
#define COPY_type_bool COPY_type_int
#define COPY_type_text COPY_type_int
#define COPY_type_maybe_milli(to, member, value) (to)->member = maybe(value)
#define COPY_type_maybe_int COPY_type_maybe_milli
#define COPY_type_maybe_time COPY_type_maybe_milli
#define COPY_type_maybe_bool COPY_type_maybe_milli
#define COPY_type_maybe_point(to, member, value) (to)->member = maybe_point(arena, value)
/* To a troupe_point, or to a pointer to one. */
#define COPY_type_point(to, member, value)                                                         \
    (to)->member = _Generic((to)->member, troupe_point                                             \
                            : api_point(value), default                                            \
                            : maybe_point(arena, SOME_POINT(value)))
#define COPY_type_points(to, member, value)                                                        \
    (to)->member = api_points(arena, value), (to)->member##_count = (value).count
#define COPY_type_vars(to, member, value)                                                          \
    (to)->member = api_vars(arena, value, (to)->at_us), (to)->member##_count = (value).count
#define COPY_type_clip_outcome(to, member, value) (to)->member = word(&type_clip_outcome, value)
#define COPY_type_reverb_tail(to, member, value) (to)->member = word(&type_reverb_tail, value)
#define COPY_type_caption_news(to, member, value) (to)->member = word(&type_caption_news, value)
#define COPY_type_direction(to, member, value)                                                     \
    (to)->voice = (to)->kind == TROUPE_CUE_VOICE ? voice_of(arena, &(value)) : NULL
#define COPY_type_tuning(to, member, value)                                                        \
    (to)->member = (to)->kind == TROUPE_CUE_TUNE ? tuning_of(arena, &(value)) : NULL
#define points_count point_count
#define vars_count var_count

/* api_cue fills in these two members of troupe_cue. A row of the same name fails to compile. */
enum {
    PUBLIC_name,
    PUBLIC_seq,
#define CUE_MEMBER(key, member, ...) PUBLIC_##member,
#include "record/expand.inl"
};

static void copy_cue(struct arena *arena, const struct cue *from, troupe_cue *cue) {
    cue->kind = (troupe_cue_kind)from->kind;
    cue->at_us = from->at_us;
    cue->op = from->op;
    cue->actor = from->actor;
#define CUE_MEMBER(key, member, json, type) COPY_##type(cue, member, from->member);
#include "record/expand.inl"
}

static void copy_audio(struct arena *arena, const struct audio_cue *from, troupe_cue *cue) {
    troupe_audio *own = NEW(arena, troupe_audio);
    cue->kind = (troupe_cue_kind)(FIRST_AUDIO + from->kind);
    cue->at_us = from->at_us;
    cue->op = from->op;
    cue->actor = from->actor;
    cue->audio = own;
#define AUDIO_MEMBER(key, member, json, type, in) COPY_##type(in, member, from->member);
#include "record/expand.inl"
}

static void copy_character(struct arena *arena, const struct character_cue *from, troupe_cue *cue) {
    troupe_character *own = NEW(arena, troupe_character);
    cue->kind = (troupe_cue_kind)(FIRST_CHARACTER + from->kind);
    cue->at_us = from->at_us;
    cue->op = from->op;
    cue->actor = from->actor;
    cue->character = own;
#define CHARACTER_MEMBER(key, member, json, type, in) COPY_##type(in, member, from->member);
#include "record/expand.inl"
}

static void copy_outcome(struct arena *arena, struct live *live, const struct outcome_cue *from,
                         troupe_cue *cue) {
    troupe_result *result = NEW(arena, troupe_result);
    *result = (troupe_result){.interaction = from->interaction,
                              .name = from->name,
                              .reason = from->reason,
                              .failed_step = from->failed_step,
                              .passed_over = from->passed_over,
                              .asked_by = word(&type_asker_kind, from->asked_by),
                              .asked_in = from->asked_in,
                              .command = from->command};
    result->has_ticket = from->command && live_find_ticket(live, from->command, &result->ticket);
    *cue = (troupe_cue){.kind = TROUPE_CUE_OUTCOME,
                        .at_us = from->at_us,
                        .op = from->op,
                        .actor = from->actor,
                        .outcome = from->outcome,
                        .hook = from->hook,
                        .result = result};
}

/* The public struct for each table that may have a HOST_FIELD. */
typedef troupe_entity public_entity_fields;
typedef troupe_door public_door_fields;
typedef troupe_state public_session_fields;

void api_copy_host_fields(struct arena *arena, enum table table, const void *fields, void *to) {
#define TABLE(number, NAME, tag, name, prefix, traced, rows)                                       \
    if (table == (number)) {                                                                       \
        rows                                                                                       \
    }
#define HOST_FIELD(id, NAME, tag, member, json, type)                                              \
    {                                                                                              \
        c_##type value;                                                                            \
        type_copy(arena->pool, &(type), &value, &((const struct tag *)fields)->member);            \
        COPY_##type((public_##tag *)to, member, value);                                            \
    }
#include "record/expand.inl"
}

const troupe_cue *api_cue(struct arena *arena, struct live *live, const struct live_cue *cue) {
    struct held_cue *held = NEW(arena, struct held_cue);
    held->owner = arena;
    held->inner = *cue;
    if (cue->kind == RECORD_AUDIO)
        copy_audio(arena, cue->audio, &held->shown);
    else if (cue->kind == RECORD_CHARACTER)
        copy_character(arena, cue->character, &held->shown);
    else if (cue->kind == RECORD_OUTCOME)
        copy_outcome(arena, live, cue->outcome, &held->shown);
    else
        copy_cue(arena, cue->cue, &held->shown);
    held->shown.name = cue_traits_of(record_kinds[cue->kind].type, cue->value)->name;
    held->shown.seq = cue->seq;
    return &held->shown;
}

troupe_status troupe_cue_json(troupe_session *session, const troupe_cue *cue, const char **json,
                              troupe_error *out) {
    const struct held_cue *held = (const struct held_cue *)cue;
    if (json)
        *json = "";
    if (!session || !cue || !json || held->owner != &session->brief)
        return api_refuse(out, "it needs a session, one of its cues, and a place for the text");
    if (api_enter(session, out))
        return TROUPE_BAD_INPUT;
    struct bytes text = {0};
    struct error error;
    cue_json_put_cue(&text, &held->inner, held->inner.seq);
    char *copy = text.failed ? NULL : arena_try_alloc(&session->brief, text.size + 1, 1);
    if (copy)
        *json = memcpy(copy, text.data, text.size);
    bytes_release(&text);
    return api_leave(session, copy ? STATUS_OK : error_no_memory(&error), &error, out);
}
