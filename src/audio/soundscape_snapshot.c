/* Saving and restoring the soundscape, and fitting it to edited content. */
#include "audio/loops.h"

static void save_sound(const struct soundscape *scape, const struct sound *sound,
                       struct bytes *out) {
    const struct tune_settings *settings = loops_settings_of(scape, sound);
    if (loops_has_settings(settings))
        state_put(out, STATE_TUNING, &(struct saved_tuning){sound->name, *settings});
}

/* A caption matters only while it keeps a repeat quiet. */
static void save_captions(const struct soundscape *scape, const struct sound *sound, int64_t now_us,
                          struct bytes *out) {
    const struct last_played *each_side = map_get_text(&scape->captions.last_played, sound->name);
    for (size_t side = 0; each_side && side < SIDE_COUNT; side++)
        if (each_side[side].quiet_until_us > now_us)
            state_put(out, STATE_CAPTION, &each_side[side]);
}

void soundscape_save(const struct soundscape *scape, int64_t now_us, struct bytes *out) {
    const struct content *content = scape->def.content;
    for (size_t i = 0; i < content->all_sounds.count; i++)
        if (!text_equal(content->all_sounds.items[i].name, FOOTSTEP_SOUND))
            save_sound(scape, &content->all_sounds.items[i], out);
    save_sound(scape, map_get_text(&content->sounds, FOOTSTEP_SOUND), out);
    LIST_EACH (source, &scape->all, struct loop_emitter, in_all)
        state_put(out, STATE_EMITTER,
                  &(struct saved_emitter){*source,
                                          {source->place.cell != NULL, source->place.at},
                                          list_has(&scape->moving, &source->in_moving)});
    LIST_EACH (source, &scape->live, struct loop_emitter, in_live)
        state_put(out, STATE_LIVE_LOOP, &(struct saved_live_loop){source->name});
    for (size_t i = 0; i < content->all_sounds.count; i++)
        save_captions(scape, &content->all_sounds.items[i], now_us, out);
    state_put(out, STATE_SOUNDSCAPE, &scape->state);
}

static const struct sound *sound_named(const struct content *content, const char *name) {
    return name ? map_get_text(&content->sounds, name) : NULL;
}

static const struct sound *hum_of(const struct content *content,
                                  const struct entity_state *entity) {
    const struct kind *kind = shown_kind(content, entity->name, entity->fields.like);
    return kind ? kind->hum : NULL;
}

/* Sets the DERIVED members of a decoded loop. */
static void resume_loop(struct soundscape *scape, struct ambient_loop *loop, const char *source) {
    const struct content *content = scape->def.content;
    const struct sound *sound = sound_named(content, loop->sound);
    bool can_sound = sound && content->listener;
    state_require(scape->def.pool,
                  (sound || !loop->sound) && (can_sound || !loop->heard.level.value) &&
                      ((can_sound && sound->caption) || !loop->said.told.audible),
                  "looping sound");
    loops_set_sound(loop, sound);
    loop->heard.source = source;
}

static void restore_emitter(struct soundscape *scape, const struct saved_emitter *saved) {
    state_require(scape->def.pool,
                  !map_get_text(&scape->by_name, saved->emitter.name) &&
                      (saved->emitter.loop.sound || !(saved->placed.set || saved->moving)),
                  "source of sound");
    struct loop_emitter *source = loops_source(scape, saved->emitter.name);
    const struct loop_emitter fresh = *source;
    *source = saved->emitter;
    source->name = fresh.name;
    source->number = fresh.number;
    source->in_all = fresh.in_all;
    resume_loop(scape, &source->loop, source->name);
    source->place.at = saved->placed.value;
    if (saved->placed.set) /* restore_whole gives it its range */
        earshot_put(&scape->earshot, &source->place, saved->placed.value, 0);
    if (saved->moving)
        list_append(&scape->moving, &source->in_moving);
}

static void restore_live_loop(struct soundscape *scape, const char *name) {
    struct loop_emitter *source = map_get_text(&scape->by_name, name);
    state_require(scape->def.pool,
                  source && source->loop.sound && !list_has(&scape->live, &source->in_live),
                  "audible source");
    list_append(&scape->live, &source->in_live);
}

/* This is the last entry, so every tuning is known. */
static void restore_whole(struct soundscape *scape, const struct soundscape_state *saved) {
    const struct sound *bed = scape->def.content->bed;
    scape->state = *saved;
    resume_loop(scape, &scape->state.bed, NULL);
    state_require(scape->def.pool, !saved->bed.sound || scape->state.bed.heard.sound == bed, "bed");
    scape->state.all_stale |= bed && !saved->bed.sound;
    loops_set_sound(&scape->state.bed, bed);
    LIST_EACH (source, &scape->all, struct loop_emitter, in_all) {
        if (source->loop.sound)
            source->tuned = loops_tuned(scape, &source->loop);
        if (source->place.cell)
            earshot_put(&scape->earshot, &source->place, source->place.at,
                        source->tuned.spread.max_mm);
    }
}

/* The tuning and the captions of a sound that is gone are dropped. */
void soundscape_restore(struct soundscape *scape, enum state_entry_kind kind,
                        const union state_entry *entry) {
    const struct content *content = scape->def.content;
    if (kind == STATE_TUNING) {
        const struct sound *sound = sound_named(content, entry->saved_tuning.sound);
        if (sound)
            *loops_settings_of(scape, sound) = entry->saved_tuning.settings;
    } else if (kind == STATE_CAPTION) {
        const struct last_played *last = &entry->last_played;
        const struct sound *sound = sound_named(content, last->sound);
        if (sound)
            *captions_last_played(&scape->captions, sound, last->facts.side) = *last;
    } else if (kind == STATE_EMITTER) {
        restore_emitter(scape, &entry->saved_emitter);
    } else if (kind == STATE_LIVE_LOOP) {
        restore_live_loop(scape, entry->saved_live_loop.source);
    } else {
        restore_whole(scape, &entry->soundscape_state);
    }
}

void soundscape_restore_entity(struct soundscape *scape, const struct entity_state *entity) {
    const struct sound *hum = hum_of(scape->def.content, entity);
    struct loop_emitter *source = map_get_text(&scape->by_name, entity->name);
    if (!source && !hum && !entity->fields.parent)
        return;
    source = loops_source(scape, entity->name);
    state_require(scape->def.pool, !source->loop.sound || source->loop.heard.sound == hum, "hum");
    loops_set_carrier(scape, source, entity->fields.parent);
    if (source->loop.sound)
        return;
    loops_set_sound(&source->loop, hum);
    loops_retune(scape, source);
}

static void recap_loop(const struct soundscape *scape, const struct ambient_loop *loop,
                       int64_t now_us, struct bytes *out) {
    struct audio_cue cue = loops_cue(scape, loop, now_us);
    if (cue.level.value)
        record_put(out, RECORD_AUDIO_RECAP, &cue);
}

void soundscape_recap(const struct soundscape *scape, int64_t now_us, struct bytes *out) {
    LIST_EACH (source, &scape->live, struct loop_emitter, in_live)
        recap_loop(scape, &source->loop, now_us, out);
    recap_loop(scape, &scape->state.bed, now_us, out);
}

enum loop_edit { LOOP_SAME, LOOP_RETUNED, LOOP_GONE };

/* Compares a loop's sound with the one that it has after a reload, which may be NULL. A caption
 * with new words starts again. */
static enum loop_edit meet_edit(struct soundscape *scape, struct ambient_loop *loop,
                                const struct sound *edited, int64_t now_us) {
    const struct sound *sound = loop->heard.sound;
    if (!edited || !text_equal(edited->name, sound->name))
        return LOOP_GONE;
    if (!text_equal(edited->caption, sound->caption))
        loops_end_captions(scape, loop, now_us);
    bool same = edited->volume == sound->volume && edited->spread.min_mm == sound->spread.min_mm &&
                edited->spread.max_mm == sound->spread.max_mm &&
                edited->spread.falloff == sound->spread.falloff;
    return same ? LOOP_SAME : LOOP_RETUNED;
}

/* For another listener every loop ends, and then starts again. */
void soundscape_prepare_reload(struct soundscape *scape, const struct content *next, bool reshaped,
                               int64_t now_us) {
    bool same_ears = text_equal(next->listener, scape->def.content->listener);
    for (struct link *link = scape->all.first; link;) {
        struct loop_emitter *source = OWNER_OF(link, struct loop_emitter, in_all);
        link = link->next;
        if (!source->loop.sound)
            continue;
        const struct entity_state *entity = world_state_find(scape->def.shown, source->name);
        const struct sound *hum =
            entity ? hum_of(next, entity) : sound_named(next, source->loop.sound);
        enum loop_edit edit = meet_edit(scape, &source->loop, same_ears ? hum : NULL, now_us);
        if (edit == LOOP_GONE)
            loops_end_hum(scape, source, now_us);
        else if (edit == LOOP_RETUNED || reshaped)
            loops_retune(scape, source);
        loops_forget_if_idle(scape, source);
    }
    struct ambient_loop *bed = &scape->state.bed;
    enum loop_edit edit =
        bed->sound ? meet_edit(scape, bed, same_ears ? next->bed : NULL, now_us) : LOOP_SAME;
    if (edit == LOOP_GONE)
        loops_end(scape, bed, now_us);
    scape->state.all_stale |= edit != LOOP_SAME || reshaped || !same_ears;
    if (!same_ears)
        map_release(scape->def.pool, &scape->captions.last_played);
}
