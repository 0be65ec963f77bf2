/* Keeping each loop's level up to date.
 *
 * A step visits only the sources that may have changed. A source is in `moving` while it or its
 * carrier may be moving; in `stale` until its level has been worked out again; and in `live` while
 * it is heard, or until a caption has said that it is not. */
#include "audio/loops.h"

#include "base/sort.h"

enum {
    MOVED_MM = 500,
    CROSSFADE_US = 250000,
    /* The least changes that cause a cue while the level stays the same: */
    NOTICED_TURN = 5 * FIXED_ONE,
    NOTICED_MUFFLING = FIXED_ONE / 20,
};

struct soundscape *soundscape_create(const struct soundscape_def *def) {
    struct soundscape *scape = POOL_NEW(def->pool, struct soundscape);
    scape->def = *def;
    scape->earshot.pool = def->pool;
    scape->each_sound =
        pool_alloc(def->pool, def->content->all_sounds.count + 1, sizeof *scape->each_sound);
    loops_set_sound(&scape->state.bed, def->content->bed);
    scape->captions =
        (struct captions){.pool = def->pool, .content = def->content, .out = def->out};
    return scape;
}

void soundscape_release(struct soundscape *scape) {
    if (scape)
        bytes_release(&scape->captions.text);
}

static struct maybe_point locate(const struct soundscape *scape, const char *name, int64_t now_us) {
    struct point feet;
    if (!name || !world_state_locate(scape->def.shown, name, now_us, &feet))
        return (struct maybe_point){0};
    return SOME_POINT(hearing_ear(scape->def.world, feet));
}

static int64_t listener_facing(const struct soundscape *scape, int64_t now_us) {
    const char *listener = scape->def.content->listener;
    return listener ? world_state_own_facing(scape->def.shown, listener, now_us) : 0;
}

struct loop_emitter *loops_source(struct soundscape *scape, const char *name) {
    struct loop_emitter *source = map_get_text(&scape->by_name, name);
    if (source)
        return source;
    struct pool *pool = scape->def.pool;
    source = POOL_NEW(pool, struct loop_emitter);
    source->name = source->loop.heard.source = pool_copy_text(pool, name);
    source->number = scape->made++;
    list_append(&scape->all, &source->in_all);
    map_put_text(pool, &scape->by_name, source->name, source);
    return source;
}

bool loops_has_settings(const struct tune_settings *settings) {
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (settings->items[i].op)
            return true;
    return false;
}

void loops_forget_if_idle(struct soundscape *scape, struct loop_emitter *source) {
    if (source->carrier || source->load.first || source->place.cell ||
        list_has(&scape->moving, &source->in_moving) || list_has(&scape->live, &source->in_live) ||
        loops_has_settings(&source->loop.settings) ||
        (source->loop.sound && world_state_find(scape->def.shown, source->name)))
        return;
    list_remove(&scape->all, &source->in_all);
    map_put_text(scape->def.pool, &scape->by_name, source->name, NULL);
    pool_free(scape->def.pool, source->name);
    pool_free(scape->def.pool, source);
}

static void mark_moving(struct soundscape *scape, struct loop_emitter *source) {
    if (source->loop.heard.sound && !list_has(&scape->moving, &source->in_moving))
        list_append(&scape->moving, &source->in_moving);
}

static void mark_stale(struct soundscape *scape, struct loop_emitter *source) {
    if (!source->stale)
        VEC_PUSH(scape->def.pool, &scape->stale, source);
    source->stale = true;
}

/* Stores what operation `op` sets, except where a later operation has set it already. */
static void tune_settings_apply(struct tune_settings *settings, const struct tuning *tuning,
                                int64_t op) {
    const struct maybe_int given[SETTING_COUNT] = {
        [SETTING_ON] = tuning->on,
        [SETTING_MIN] = tuning->min_mm,
        [SETTING_MAX] = tuning->max_mm,
        [SETTING_FALLOFF] = {tuning->falloff != FALLOFF_NONE, tuning->falloff},
        [SETTING_VOLUME] = tuning->volume,
    };
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (given[i].set && op >= settings->items[i].op)
            settings->items[i] = (struct tune_setting){op, given[i].value};
}

/* Copies those of `other`'s settings that are later. */
static void tune_settings_merge(struct tune_settings *settings, const struct tune_settings *other) {
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (other->items[i].op > settings->items[i].op)
            settings->items[i] = other->items[i];
}

static int64_t value_or(const struct tune_settings *settings, enum setting_key key,
                        int64_t otherwise) {
    return settings->items[key].op ? settings->items[key].value : otherwise;
}

/* Returns the settings, with the sound's own values where nothing is set. */
static struct tuned tune_settings_read(const struct tune_settings *settings,
                                       const struct sound *sound) {
    struct spread spread = {value_or(settings, SETTING_MIN, sound->spread.min_mm),
                            value_or(settings, SETTING_MAX, sound->spread.max_mm),
                            value_or(settings, SETTING_FALLOFF, sound->spread.falloff)};
    /* If the radii have crossed, both take the value that was set later. */
    if (spread.min_mm > spread.max_mm)
        spread.min_mm = spread.max_mm =
            settings->items[SETTING_MIN].op > settings->items[SETTING_MAX].op ? spread.min_mm
                                                                              : spread.max_mm;
    return (struct tuned){value_or(settings, SETTING_ON, true) != 0, spread,
                          value_or(settings, SETTING_VOLUME, sound->volume)};
}

struct tune_settings *loops_settings_of(const struct soundscape *scape, const struct sound *sound) {
    const struct content *content = scape->def.content;
    bool last = text_equal(sound->name, FOOTSTEP_SOUND);
    return &scape->each_sound[last ? content->all_sounds.count
                                   : (size_t)(sound - content->all_sounds.items)];
}

struct tuned loops_tuned(const struct soundscape *scape, const struct ambient_loop *loop) {
    struct tune_settings settings = loop->settings;
    tune_settings_merge(&settings, loops_settings_of(scape, loop->heard.sound));
    tune_settings_merge(&settings, &scape->state.every_sound);
    return tune_settings_read(&settings, loop->heard.sound);
}

void loops_retune(struct soundscape *scape, struct loop_emitter *source) {
    if (!source->loop.heard.sound)
        return;
    source->tuned = loops_tuned(scape, &source->loop);
    source->retuned = true;
    mark_moving(scape, source);
}

static void tune(struct soundscape *scape, const struct cue *cue) {
    const struct sound *sound =
        cue->sound ? map_get_text(&scape->def.content->sounds, cue->sound) : NULL;
    if (cue->sound && !sound)
        return;
    scape->state.all_stale = true;
    if (cue->tuning.bed) {
        tune_settings_apply(&scape->state.bed.settings, &cue->tuning, cue->op);
    } else if (cue->actor) {
        struct loop_emitter *source = loops_source(scape, cue->actor);
        if (!sound || !source->loop.heard.sound || sound == source->loop.heard.sound)
            tune_settings_apply(&source->loop.settings, &cue->tuning, cue->op);
        loops_retune(scape, source);
        loops_forget_if_idle(scape, source);
    } else {
        tune_settings_apply(sound ? loops_settings_of(scape, sound) : &scape->state.every_sound,
                            &cue->tuning, cue->op);
        LIST_EACH (source, &scape->all, struct loop_emitter, in_all) {
            if (!sound || sound == source->loop.heard.sound)
                loops_retune(scape, source);
        }
    }
}

static void mark_moving_with_load(struct soundscape *scape, struct loop_emitter *first) {
    scape->cues++;
    VEC_PUSH(scape->def.pool, &scape->waking, first);
    while (scape->waking.count) {
        struct loop_emitter *source = scape->waking.items[--scape->waking.count];
        source->woken = scape->cues;
        mark_moving(scape, source);
        LIST_EACH (carried, &source->load, struct loop_emitter, in_carrier) {
            if (carried->woken != scape->cues)
                VEC_PUSH(scape->def.pool, &scape->waking, carried);
        }
    }
}

struct audio_cue loops_cue(const struct soundscape *scape, const struct ambient_loop *loop,
                           int64_t now_us) {
    return (struct audio_cue){.kind = AUDIO_AMBIENCE,
                              .at_us = now_us,
                              .actor = scape->def.content->listener,
                              .at = loop->cued.ear,
                              .direction = loop->heard.approach.direction,
                              .sound = loop->sound,
                              .source = loop->heard.source,
                              .obstruction = loop->cued.obstruction,
                              .occlusion = loop->cued.occlusion,
                              .muffling = loop->cued.muffling,
                              .path_mm = loop->cued.path_mm,
                              .doorways = loop->cued.doorways,
                              .level = loop->heard.level,
                              .volume = SOME_INT(loop->heard.volume)};
}

/* `moment` has the time, the ears and any muffling. */
static void cue_level(struct soundscape *scape, struct audio_cue moment, struct ambient_loop *loop,
                      int64_t level, int64_t volume, struct approach approach) {
    struct audible *heard = &loop->heard;
    int64_t turn = fixed_wrap_angle(approach.direction.value - heard->approach.direction.value);
    bool steady = level == heard->level.value && (volume == heard->volume || !level);
    bool sounds_alike =
        fixed_min(turn, FULL_TURN - turn) < NOTICED_TURN &&
        fixed_abs(moment.muffling.value - loop->cued.muffling.value) < NOTICED_MUFFLING;
    if (steady && (!level || sounds_alike)) {
        approach.direction = heard->approach.direction; /* so that small turns add up */
        heard->approach = approach;
        return;
    }
    *heard = (struct audible){heard->sound, heard->source, SOME_INT(level), volume, approach};
    loop->cued = (struct loop_report){moment.at,       moment.obstruction, moment.occlusion,
                                      moment.muffling, approach.path_mm,   approach.doorways};
    struct audio_cue cue = loops_cue(scape, loop, moment.at_us);
    cue.fade_us = CROSSFADE_US;
    cue.steady = steady;
    record_put(scape->def.out, RECORD_AUDIO, &cue);
}

static struct audio_cue moment_at(const struct soundscape *scape, int64_t now_us,
                                  struct point ear) {
    return (struct audio_cue){.at_us = now_us, .actor = scape->def.content->listener, .at = ear};
}

void loops_set_sound(struct ambient_loop *loop, const struct sound *sound) {
    loop->heard.sound = sound;
    loop->sound = sound ? sound->name : NULL;
}

void loops_end_captions(struct soundscape *scape, struct ambient_loop *loop, int64_t now_us) {
    struct audio_cue moment = moment_at(scape, now_us, scape->state.ear.value);
    captions_end(&scape->captions, &moment, &loop->heard, &loop->said);
    loop->said = (struct loop_captions){0};
}

void loops_end(struct soundscape *scape, struct ambient_loop *loop, int64_t now_us) {
    cue_level(scape, moment_at(scape, now_us, scape->state.ear.value), loop, 0, loop->heard.volume,
              (struct approach){0});
    loops_end_captions(scape, loop, now_us);
    *loop = (struct ambient_loop){.heard.source = loop->heard.source, .settings = loop->settings};
    scape->state.all_stale = true;
}

void loops_end_hum(struct soundscape *scape, struct loop_emitter *source, int64_t now_us) {
    loops_end(scape, &source->loop, now_us);
    earshot_remove(&scape->earshot, &source->place);
    list_remove(&scape->moving, &source->in_moving);
    list_remove(&scape->live, &source->in_live);
}

/* A name may be spawned again with another hum, and then the old hum and its tuning end. */
static void set_hum(struct soundscape *scape, struct loop_emitter *source, const struct sound *hum,
                    int64_t now_us) {
    if (source->loop.sound && source->loop.heard.sound != hum) {
        loops_end_hum(scape, source, now_us);
        source->loop.settings = (struct tune_settings){0};
    }
    loops_set_sound(&source->loop, hum);
    loops_retune(scape, source);
}

void loops_set_carrier(struct soundscape *scape, struct loop_emitter *source, const char *parent) {
    struct loop_emitter *old = source->carrier;
    if (old)
        list_remove(&old->load, &source->in_carrier);
    source->carrier = parent ? loops_source(scape, parent) : NULL;
    if (source->carrier)
        list_append(&source->carrier->load, &source->in_carrier);
    if (old && old != source)
        loops_forget_if_idle(scape, old);
}

static void follow_entity(struct soundscape *scape, const struct cue *cue, const char *parent) {
    const struct kind *kind =
        cue->kind == CUE_SPAWN ? shown_kind(scape->def.content, cue->actor, cue->like) : NULL;
    const struct sound *hum = kind ? kind->hum : NULL;
    struct loop_emitter *source = map_get_text(&scape->by_name, cue->actor);
    if (!source && !parent && !hum)
        return;
    source = source ? source : loops_source(scape, cue->actor);
    if (cue->kind == CUE_SPAWN)
        set_hum(scape, source, hum, cue->at_us);
    loops_set_carrier(scape, source, parent);
    mark_moving_with_load(scape, source);
    loops_forget_if_idle(scape, source);
}

void soundscape_visit_load(const struct soundscape *scape, const char *carrier,
                           void (*visit)(void *context, const char *name), void *context) {
    const struct loop_emitter *source = map_get_text(&scape->by_name, carrier);
    if (!source)
        return;
    LIST_EACH (carried, &source->load, struct loop_emitter, in_carrier)
        visit(context, carried->name);
}

void soundscape_caption(struct soundscape *scape, const struct audio_cue *moment,
                        struct one_off played, int64_t gain, const struct hearing_way *way) {
    struct spread spread = gain_spread(played);
    int64_t level = fixed_scale(falloff_level(&spread, way->length_mm), way->gain, FIXED_ONE);
    captions_play(&scape->captions, moment, listener_facing(scape, moment->at_us),
                  &(struct audible){played.sound, moment->source, SOME_INT(level),
                                    played.sound->volume,
                                    captions_approach(scape->def.content, way)},
                  gain);
}

void soundscape_note_edit(struct soundscape *scape) {
    scape->state.all_stale = true;
}

void soundscape_apply_cue(struct soundscape *scape, const struct cue *cue,
                          const struct entity_state *changed) {
    if (cue->kind == CUE_TUNE)
        tune(scape, cue);
    else if (cue_has(cue, CUE_CHANGES_SCENERY))
        scape->state.all_stale = true;
    else if (changed)
        follow_entity(scape, cue, changed->exists ? changed->fields.parent : NULL);
}

/* Returns whether a point is MOVED_MM from where it was last counted, or has come to rest
 * elsewhere. */
static bool has_moved(struct point at, struct point last_at, struct point counted_at) {
    return !point_equal(at, counted_at) &&
           (point_equal(at, last_at) ||
            point_distance_squared(at, counted_at) >= (uint64_t)MOVED_MM * MOVED_MM);
}

static void update_position(struct soundscape *scape, struct loop_emitter *source, int64_t now_us) {
    struct maybe_point at = locate(scape, source->name, now_us);
    bool sounds = at.set && source->tuned.on;
    if (!sounds) {
        earshot_remove(&scape->earshot, &source->place);
        mark_stale(scape, source);
    } else if (source->retuned || !source->place.cell ||
               has_moved(at.value, source->last_at, source->place.at)) {
        earshot_put(&scape->earshot, &source->place, at.value, source->tuned.spread.max_mm);
        mark_stale(scape, source);
    }
    source->retuned = false;
    source->last_at = at.value;
    if (!sounds || (point_equal(at.value, source->place.at) &&
                    !world_state_is_moving(scape->def.shown, source->name, now_us)))
        list_remove(&scape->moving, &source->in_moving);
}

static void measure(struct soundscape *scape, const struct audio_cue *moment,
                    struct loop_emitter *source) {
    struct hearing_check check = {.ear = scape->state.ear.value};
    struct hearing_way way = {0};
    struct error error;
    source->stale = false;
    if (scape->state.ear.set && source->place.cell &&
        hearing_loudest_way(scape->def.hearing, source->place.at, &source->tuned.spread, &check,
                            &way, &error))
        pool_fail_with(scape->def.pool, &error);
    struct audio_cue cue = *moment;
    if (check.heard)
        muffling_along(scape->def.world, &way, &cue);
    cue_level(scape, cue, &source->loop, check.level, source->tuned.volume,
              check.heard ? captions_approach(scape->def.content, &way) : (struct approach){0});
    if (check.heard && !list_has(&scape->live, &source->in_live))
        list_append(&scape->live, &source->in_live);
}

static void mark_entry_stale(void *context, struct earshot_entry *entry) {
    mark_stale(context, OWNER_OF(entry, struct loop_emitter, place));
}

static int compare_emitters(const void *first, const void *second) {
    uint64_t a = (*(struct loop_emitter *const *)first)->number;
    uint64_t b = (*(struct loop_emitter *const *)second)->number;
    return (a > b) - (a < b);
}

static void update(struct soundscape *scape, const struct audio_cue *moment) {
    if (scape->state.all_stale) {
        LIST_EACH (source, &scape->live, struct loop_emitter, in_live)
            mark_stale(scape, source);
        earshot_visit(&scape->earshot, scape->state.ear.value, mark_entry_stale, scape);
    }
    sort_items((void *)scape->stale.items, scape->stale.count, sizeof(struct loop_emitter *),
               compare_emitters);
    for (size_t i = 0; i < scape->stale.count; i++) {
        measure(scape, moment, scape->stale.items[i]);
        loops_forget_if_idle(scape, scape->stale.items[i]);
    }
    scape->stale.count = 0;
    scape->state.all_stale = false;
    scape->captions_due_us = 0;
    if (!scape->state.bed.heard.sound)
        return;
    int64_t loudest = 0;
    LIST_EACH (source, &scape->live, struct loop_emitter, in_live)
        loudest = fixed_max(loudest, source->loop.heard.level.value);
    struct tuned bed = loops_tuned(scape, &scape->state.bed);
    cue_level(scape, *moment, &scape->state.bed,
              bed.on && scape->state.ear.set ? falloff_bed_level(loudest) : 0, bed.volume,
              (struct approach){0});
}

/* Returns whether the loop may need more captions. */
static bool caption_loop(struct soundscape *scape, const struct audio_cue *moment,
                         struct ambient_loop *loop) {
    int64_t due_us =
        captions_follow(&scape->captions, moment, scape->facing, &loop->heard, &loop->said);
    scape->captions_due_us = fixed_min(scape->captions_due_us, due_us);
    return loop->heard.level.value || due_us != NEVER_US;
}

static void caption_loops(struct soundscape *scape, const struct audio_cue *moment) {
    scape->captions_due_us = NEVER_US;
    for (struct link *link = scape->live.first; link;) {
        struct loop_emitter *source = OWNER_OF(link, struct loop_emitter, in_live);
        link = link->next;
        if (caption_loop(scape, moment, &source->loop))
            continue;
        list_remove(&scape->live, &source->in_live);
        loops_forget_if_idle(scape, source);
    }
    if (scape->state.bed.heard.sound)
        caption_loop(scape, moment, &scape->state.bed);
}

void soundscape_step(struct soundscape *scape, int64_t now_us) {
    if (!scape->all.first && !scape->state.bed.heard.sound)
        return;
    struct maybe_point ear = locate(scape, scape->def.content->listener, now_us);
    scape->state.all_stale |=
        ear.set != scape->state.ear.set ||
        (ear.set && has_moved(ear.value, scape->state.last_ear.value, scape->state.ear.value));
    scape->state.last_ear = ear;
    if (scape->state.all_stale)
        scape->state.ear = ear;
    for (struct link *link = scape->moving.first; link;) {
        struct loop_emitter *source = OWNER_OF(link, struct loop_emitter, in_moving);
        link = link->next;
        update_position(scape, source, now_us);
    }
    int64_t facing = listener_facing(scape, now_us);
    if (facing != scape->facing)
        scape->captions_due_us = 0;
    scape->facing = facing;
    if (!scape->state.all_stale && !scape->stale.count && now_us < scape->captions_due_us)
        return;
    struct audio_cue moment = moment_at(scape, now_us, scape->state.ear.value);
    if (scape->state.all_stale || scape->stale.count)
        update(scape, &moment);
    caption_loops(scape, &moment);
}
