/* Cues as the public header has them. */
#include "api/api.h"
#include "record/trend.h"
#include "runtime/live/cue_json.h"

#include <string.h>

enum { FIRST_AUDIO = TROUPE_CUE_MUFFLING - AUDIO_MUFFLING };
enum { FIRST_CHARACTER = TROUPE_CUE_CHARACTER_STATE - CHARACTER_STATE };

_Static_assert((int)TROUPE_CUE_TUNE == CUE_TUNE &&
                   TROUPE_CUE_CAPTION == FIRST_AUDIO + AUDIO_CAPTION &&
                   TROUPE_CUE_BREATH == FIRST_CHARACTER + CHARACTER_BREATH &&
                   (int)TROUPE_TEXT == VALUE_TEXT,
               "the public numbers follow the recorded ones");

/* The host is given the first member, from which troupe_cue_json finds the rest. */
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

troupe_var *api_vars(struct arena *arena, struct vars vars, int64_t at_us) {
    troupe_var *copy = vars.count ? arena_alloc(arena, vars.count, sizeof *copy) : NULL;
    for (size_t i = 0; i < vars.count; i++) {
        struct var var = trend_advance(vars.items[i], at_us);
        copy[i] = (troupe_var){.name = api_text(arena, var.name),
                               .value = {(troupe_value_kind)var.value.kind, var.value.number,
                                         api_text(arena, var.value.text)},
                               .rate = maybe(var.trend.rate).value,
                               .min = maybe(var.trend.min),
                               .max = maybe(var.trend.max)};
    }
    return copy;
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

static troupe_cue from_cue(struct arena *arena, const struct cue *cue) {
    return (troupe_cue){.kind = (troupe_cue_kind)cue->kind,
                        .name = word(&type_cue_kind, cue->kind),
                        .at_us = cue->at_us,
                        .op = cue->op,
                        .actor = cue->actor,
                        .at = maybe_point(arena, cue->at),
                        .facing = maybe(cue->facing),
                        .points = api_points(arena, cue->points),
                        .point_count = cue->points.count,
                        .speed = cue->speed,
                        .duration_us = cue->duration_us,
                        .offset_us = cue->offset_us,
                        .arc_mm = cue->arc_mm,
                        .controller = cue->controller,
                        .clip = cue->clip,
                        .part = cue->part,
                        .rate = cue->rate,
                        .blend_us = cue->blend_us,
                        .loop = cue->loop,
                        .ik = cue->ik,
                        .ik_at = maybe_point(arena, cue->ik_at),
                        .outcome = word(&type_clip_outcome, cue->outcome),
                        .parent = cue->parent,
                        .socket = cue->socket,
                        .like = cue->like,
                        .sound = cue->sound,
                        .source = cue->source,
                        .vfx = cue->vfx,
                        .ui = cue->ui,
                        .event = cue->event,
                        .vars = api_vars(arena, cue->vars, cue->at_us),
                        .var_count = cue->vars.count,
                        .door = cue->door,
                        .open = maybe(cue->open),
                        .locked = maybe(cue->locked),
                        .radius_mm = cue->radius_mm,
                        .voice = cue->kind == CUE_VOICE ? voice_of(arena, &cue->direction) : NULL,
                        .tuning = cue->kind == CUE_TUNE ? tuning_of(arena, &cue->tuning) : NULL};
}

static troupe_cue from_audio(struct arena *arena, const struct audio_cue *cue) {
    troupe_audio *audio = NEW(arena, troupe_audio);
    *audio = (troupe_audio){.direction = maybe(cue->direction),
                            .direct_mm = maybe(cue->direct_mm),
                            .path_mm = maybe(cue->path_mm),
                            .doorways = cue->doorways,
                            .obstruction = maybe(cue->obstruction),
                            .occlusion = maybe(cue->occlusion),
                            .muffling = maybe(cue->muffling),
                            .transmission = maybe(cue->transmission),
                            .delay_us = maybe(cue->delay_us),
                            .ceiling_mm = maybe(cue->ceiling_mm),
                            .horizontal_mm = maybe(cue->horizontal_mm),
                            .elevated_mm = maybe(cue->elevated_mm),
                            .outdoorness = maybe(cue->outdoorness),
                            .tail = word(&type_reverb_tail, cue->tail),
                            .level = maybe(cue->level),
                            .volume = maybe(cue->volume),
                            .fade_us = cue->fade_us,
                            .steady = cue->steady,
                            .text = cue->text,
                            .side = cue->side,
                            .news = word(&type_caption_news, cue->news)};
    return (troupe_cue){.kind = (troupe_cue_kind)(FIRST_AUDIO + cue->kind),
                        .name = word(&type_audio_kind, cue->kind),
                        .at_us = cue->at_us,
                        .op = cue->op,
                        .actor = cue->actor,
                        .at = maybe_point(arena, SOME_POINT(cue->at)),
                        .sound = cue->sound,
                        .source = cue->source,
                        .door = cue->door,
                        .audio = audio};
}

static troupe_cue from_character(struct arena *arena, const struct character_cue *cue) {
    troupe_character *character = NEW(arena, troupe_character);
    *character = (troupe_character){.foot = cue->foot,
                                    .key = cue->key,
                                    .previous_key = cue->previous_key,
                                    .material = cue->material,
                                    .layer = cue->layer,
                                    .speed = maybe(cue->speed),
                                    .elbow_speed = maybe(cue->elbow_speed),
                                    .wetness = maybe(cue->wetness),
                                    .impact = maybe(cue->impact),
                                    .phase = cue->phase,
                                    .emotion = cue->emotion,
                                    .engaged = cue->engaged,
                                    .intensity = maybe(cue->intensity),
                                    .rhythmic = cue->rhythmic,
                                    .gait = cue->gait,
                                    .action = cue->action,
                                    .zone = cue->zone,
                                    .airborne = cue->airborne,
                                    .steps = cue->steps};
    return (troupe_cue){.kind = (troupe_cue_kind)(FIRST_CHARACTER + cue->kind),
                        .name = cue_json_cue_name(&type_character_cue_kind, cue->kind),
                        .at_us = cue->at_us,
                        .op = cue->op,
                        .actor = cue->actor,
                        .at = maybe_point(arena, SOME_POINT(cue->at)),
                        .duration_us = cue->duration_us,
                        .sound = cue->sound,
                        .vfx = cue->vfx,
                        .event = cue->event,
                        .character = character};
}

const troupe_cue *api_cue(struct arena *arena, const struct live_cue *cue) {
    struct held_cue *held = NEW(arena, struct held_cue);
    held->owner = arena;
    held->inner = *cue;
    if (cue->kind == RECORD_AUDIO)
        held->shown = from_audio(arena, cue->audio);
    else if (cue->kind == RECORD_CHARACTER)
        held->shown = from_character(arena, cue->character);
    else
        held->shown = from_cue(arena, cue->cue);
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
