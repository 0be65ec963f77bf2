/* Keeping each loop's level up to date.
 *
 * A step visits only the sources that may have changed. A source is in `moving` while it or its
 * carrier may be moving; in `stale` until its level has been worked out again; and in `live` while
 * it is heard, or until a caption has said that it is not. */
#include "audio/soundscape.h"

#include "base/sort.h"

enum {
    MOVED_MM = 500,
    CROSSFADE_US = 250000,
    /* The least changes that cause a cue while the level stays the same: */
    NOTICED_TURN = 5 * FIXED_ONE,
    NOTICED_MUFFLING = FIXED_ONE / 20,
};

enum setting_key {
    SETTING_ON,
    SETTING_MIN,
    SETTING_MAX,
    SETTING_FALLOFF,
    SETTING_VOLUME,
    SETTING_COUNT
};

/* What `tune` steps have set, for all sounds, one sound or one source. The latest operation wins,
 * in whatever order the renderer showed the operations. All zeroes has nothing set. */
struct tune_settings {
    struct tune_setting {
        int64_t op, value;
    } items[SETTING_COUNT];
};

/* A sound's values with the settings applied. */
struct tuned {
    bool on;
    struct spread spread;
    int64_t volume;
};

struct ambient_loop {
    struct audible heard; /* as last cued; it has no sound until its entity is spawned with one */
    int64_t muffling;     /* likewise */
    struct tune_settings settings;
    struct loop_captions said;
};

/* An entity that hums, or that carries or is carried. */
struct loop_emitter {
    const char *name;
    size_t number;
    struct loop_emitter *carrier;
    struct list load;
    struct link in_carrier;
    uint64_t woken; /* the number of the last cue to visit it, which ends a loop of carriers */

    struct ambient_loop loop;
    struct tuned tuned;
    struct point last_at;
    struct earshot_entry place; /* in the index while the entity exists and its hum is on */
    struct link in_moving, in_live;
    bool stale, retuned;
};

struct soundscape {
    struct soundscape_def def;
    struct map by_name;
    VEC(struct loop_emitter *) all, stale, waking;
    struct list moving, live;
    struct earshot earshot;
    uint64_t cues;
    struct tune_settings every_sound;
    struct tune_settings *each_sound; /* in the order of the content's */
    struct ambient_loop bed;

    struct maybe_point
        ear; /* where the levels were measured; unset while the listener is removed */
    struct maybe_point last_ear; /* a step ago */
    int64_t facing;
    bool all_stale;
    struct captions captions;
    int64_t captions_due_us;
};

struct soundscape *soundscape_create(const struct soundscape_def *def) {
    struct soundscape *scape = POOL_NEW(def->pool, struct soundscape);
    scape->def = *def;
    scape->earshot.pool = def->pool;
    scape->each_sound =
        pool_alloc(def->pool, def->content->all_sounds.count + 1, sizeof *scape->each_sound);
    scape->bed.heard.sound = def->content->bed;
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
    if (!world_state_locate(scape->def.shown, name, now_us, &feet))
        return (struct maybe_point){0};
    return SOME_POINT(hearing_ear(scape->def.world, feet));
}

static int64_t listener_facing(const struct soundscape *scape, int64_t now_us) {
    return world_state_own_facing(scape->def.shown, scape->def.content->listener, now_us);
}

static struct loop_emitter *source_named(struct soundscape *scape, const char *name) {
    struct loop_emitter *source = map_get_text(&scape->by_name, name);
    if (source)
        return source;
    struct pool *pool = scape->def.pool;
    source = POOL_NEW(pool, struct loop_emitter);
    source->name = source->loop.heard.source = pool_copy_text(pool, name);
    source->number = scape->all.count;
    VEC_PUSH(pool, &scape->all, source);
    map_put_text(pool, &scape->by_name, source->name, source);
    return source;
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

static struct tune_settings *settings_of(const struct soundscape *scape,
                                         const struct sound *sound) {
    return &scape->each_sound[sound - scape->def.content->all_sounds.items];
}

static struct tuned tuned_now(const struct soundscape *scape, const struct ambient_loop *loop) {
    struct tune_settings settings = loop->settings;
    tune_settings_merge(&settings, settings_of(scape, loop->heard.sound));
    tune_settings_merge(&settings, &scape->every_sound);
    return tune_settings_read(&settings, loop->heard.sound);
}

static void retune(struct soundscape *scape, struct loop_emitter *source) {
    if (!source->loop.heard.sound)
        return;
    source->tuned = tuned_now(scape, &source->loop);
    source->retuned = true;
    mark_moving(scape, source);
}

static void tune(struct soundscape *scape, const struct cue *cue) {
    const struct sound *sound =
        cue->sound ? map_get_text(&scape->def.content->sounds, cue->sound) : NULL;
    if (cue->sound && !sound)
        return;
    scape->all_stale = true;
    if (cue->tuning.bed) {
        tune_settings_apply(&scape->bed.settings, &cue->tuning, cue->op);
    } else if (cue->actor) {
        struct loop_emitter *source = source_named(scape, cue->actor);
        if (!sound || !source->loop.heard.sound || sound == source->loop.heard.sound)
            tune_settings_apply(&source->loop.settings, &cue->tuning, cue->op);
        retune(scape, source);
    } else {
        tune_settings_apply(sound ? settings_of(scape, sound) : &scape->every_sound, &cue->tuning,
                            cue->op);
        for (size_t i = 0; i < scape->all.count; i++)
            if (!sound || sound == scape->all.items[i]->loop.heard.sound)
                retune(scape, scape->all.items[i]);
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

static void cue_level(struct soundscape *scape, struct audio_cue cue, struct ambient_loop *loop,
                      int64_t level, int64_t volume, struct approach approach) {
    struct audible *heard = &loop->heard;
    int64_t turn = fixed_wrap_angle(approach.direction.value - heard->approach.direction.value);
    cue.steady = level == heard->level.value && (volume == heard->volume || !level);
    bool sounds_alike = fixed_min(turn, FULL_TURN - turn) < NOTICED_TURN &&
                        fixed_abs(cue.muffling.value - loop->muffling) < NOTICED_MUFFLING;
    if (cue.steady && (!level || sounds_alike)) {
        approach.direction = heard->approach.direction; /* so that small turns add up */
        heard->approach = approach;
        return;
    }
    *heard = (struct audible){heard->sound, heard->source, SOME_INT(level), volume, approach};
    loop->muffling = cue.muffling.value;
    cue.kind = AUDIO_AMBIENCE;
    cue.sound = heard->sound->name;
    cue.source = heard->source;
    cue.level = heard->level;
    cue.volume = SOME_INT(volume);
    cue.fade_us = CROSSFADE_US;
    cue.direction = approach.direction;
    cue.path_mm = approach.path_mm;
    cue.doorways = approach.doorways;
    record_put(scape->def.out, RECORD_AUDIO, &cue);
}

static struct audio_cue moment_at(const struct soundscape *scape, int64_t now_us,
                                  struct point ear) {
    return (struct audio_cue){.at_us = now_us, .actor = scape->def.content->listener, .at = ear};
}

/* A name may be spawned again with another hum, and then the old hum ends. */
static void set_hum(struct soundscape *scape, struct loop_emitter *source, const struct sound *hum,
                    int64_t now_us) {
    struct ambient_loop *loop = &source->loop;
    if (loop->heard.sound && loop->heard.sound != hum) {
        struct audio_cue moment = moment_at(scape, now_us, scape->ear.value);
        cue_level(scape, moment, loop, 0, loop->heard.volume, (struct approach){0});
        captions_end(&scape->captions, &moment, &loop->heard, &loop->said);
        *loop = (struct ambient_loop){.heard.source = source->name};
        earshot_remove(&scape->earshot, &source->place);
        list_remove(&scape->moving, &source->in_moving);
        list_remove(&scape->live, &source->in_live);
        scape->all_stale = true;
    }
    loop->heard.sound = hum;
    retune(scape, source);
}

static void follow_entity(struct soundscape *scape, const struct cue *cue, const char *parent) {
    const struct kind *kind = cue->kind == CUE_SPAWN && cue->like
                                  ? map_get_text(&scape->def.content->kinds, cue->like)
                                  : NULL;
    struct loop_emitter *source = map_get_text(&scape->by_name, cue->actor);
    if (!source && !parent && !(kind && kind->hum))
        return;
    source = source ? source : source_named(scape, cue->actor);
    if (kind)
        set_hum(scape, source, kind->hum, cue->at_us);
    if (source->carrier)
        list_remove(&source->carrier->load, &source->in_carrier);
    source->carrier = parent ? source_named(scape, parent) : NULL;
    if (source->carrier)
        list_append(&source->carrier->load, &source->in_carrier);
    mark_moving_with_load(scape, source);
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

void soundscape_apply_cue(struct soundscape *scape, const struct cue *cue,
                          const struct entity_state *changed) {
    if (cue->kind == CUE_TUNE)
        tune(scape, cue);
    else if (cue_has(cue, CUE_CHANGES_SCENERY))
        scape->all_stale = true;
    else if (changed)
        follow_entity(scape, cue, changed->fields.parent);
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
    struct hearing_check check = {.ear = scape->ear.value};
    struct hearing_way way = {0};
    struct error error;
    source->stale = false;
    if (scape->ear.set && source->place.cell &&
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
    size_t a = (*(struct loop_emitter *const *)first)->number;
    size_t b = (*(struct loop_emitter *const *)second)->number;
    return (a > b) - (a < b);
}

static void update(struct soundscape *scape, const struct audio_cue *moment) {
    if (scape->all_stale) {
        LIST_EACH (source, &scape->live, struct loop_emitter, in_live)
            mark_stale(scape, source);
        earshot_visit(&scape->earshot, scape->ear.value, mark_entry_stale, scape);
    }
    sort_items((void *)scape->stale.items, scape->stale.count, sizeof(struct loop_emitter *),
               compare_emitters);
    for (size_t i = 0; i < scape->stale.count; i++)
        measure(scape, moment, scape->stale.items[i]);
    scape->stale.count = 0;
    scape->all_stale = false;
    scape->captions_due_us = 0;
    if (!scape->bed.heard.sound)
        return;
    int64_t loudest = 0;
    LIST_EACH (source, &scape->live, struct loop_emitter, in_live)
        loudest = fixed_max(loudest, source->loop.heard.level.value);
    struct tuned bed = tuned_now(scape, &scape->bed);
    cue_level(scape, *moment, &scape->bed,
              bed.on && scape->ear.set ? falloff_bed_level(loudest) : 0, bed.volume,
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
        if (!caption_loop(scape, moment, &source->loop))
            list_remove(&scape->live, &source->in_live);
    }
    if (scape->bed.heard.sound)
        caption_loop(scape, moment, &scape->bed);
}

void soundscape_step(struct soundscape *scape, int64_t now_us) {
    if (!scape->all.count && !scape->bed.heard.sound)
        return;
    struct maybe_point ear = locate(scape, scape->def.content->listener, now_us);
    scape->all_stale |= ear.set != scape->ear.set ||
                        (ear.set && has_moved(ear.value, scape->last_ear.value, scape->ear.value));
    scape->last_ear = ear;
    if (scape->all_stale)
        scape->ear = ear;
    for (struct link *link = scape->moving.first; link;) {
        struct loop_emitter *source = OWNER_OF(link, struct loop_emitter, in_moving);
        link = link->next;
        update_position(scape, source, now_us);
    }
    int64_t facing = listener_facing(scape, now_us);
    if (facing != scape->facing)
        scape->captions_due_us = 0;
    scape->facing = facing;
    if (!scape->all_stale && !scape->stale.count && now_us < scape->captions_due_us)
        return;
    struct audio_cue moment = moment_at(scape, now_us, scape->ear.value);
    if (scape->all_stale || scape->stale.count)
        update(scape, &moment);
    caption_loops(scape, &moment);
}
