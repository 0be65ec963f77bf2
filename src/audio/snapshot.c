/* Saving and restoring audio, joining a session in progress, and changing to new content.
 *
 * A reload is a save and a restore, since a snapshot has only names. Before the save, each part
 * ends whatever the new content lacks, while it can still read the old. */
#include "audio/private.h"

static struct saved_audio_motion describe_motion(const struct entity_motion *motion) {
    const struct course *course = &motion->course;
    if (!course->points.count)
        return (struct saved_audio_motion){0};
    return (struct saved_audio_motion){.points = course->points,
                                       .start_us = motion->start_us,
                                       .paused_us = motion->paused_us,
                                       .speed = motion->speed,
                                       .duration_us =
                                           course->steady ? course_duration_us(course) : 0,
                                       .arc_mm = course->arc_mm,
                                       .of_clip = motion->cue_kind == CUE_CLIP,
                                       .op = motion->op};
}

static void save_world(struct audio *audio, struct bytes *out) {
    for (size_t i = 0; i < audio->content->doors.count; i++) {
        const struct door_def *def = &audio->content->doors.items[i];
        const struct door *door = world_door(audio->world, def->number);
        state_put(out, STATE_DOOR, &(struct saved_audio_door){def->name, door->open, door->locked});
    }
    struct demolitions demolitions = world_demolitions(audio->world);
    for (size_t i = 0; i < demolitions.count; i++)
        state_put(out, STATE_DEMOLITION,
                  &(struct saved_audio_demolition){demolitions.items[i].at,
                                                   demolitions.items[i].radius_mm});
    arena_reset(&audio->scratch);
    struct entity_list entities = world_state_entities(&audio->shown, &audio->scratch);
    for (size_t i = 0; i < entities.count; i++) {
        const struct entity_state *entity = entities.items[i];
        const struct entity_fields *fields = &entity->fields;
        state_put(out, STATE_ENTITY,
                  &(struct saved_audio_entity){entity->name, fields->like, fields->at,
                                               fields->facing, fields->parent,
                                               describe_motion(&entity->motion)});
    }
}

struct audio_call {
    struct audio *audio;
    struct bytes *out;
    const struct content *next; /* for a reload */
    bool reshaped;              /* likewise */
};

static void save(void *context) {
    const struct audio_call *call = context;
    struct audio *audio = call->audio;
    state_put(call->out, STATE_AUDIO, &audio->state);
    save_world(audio, call->out);
    characters_save(audio->characters, call->out);
    soundscape_save(audio->soundscape, audio->state.reached_us, call->out);
    if (call->out->failed)
        pool_fail_no_memory(&audio->pool);
}

enum status audio_save(struct audio *audio, struct bytes *state, struct error *error) {
    return pool_run(&audio->pool, save, &(struct audio_call){.audio = audio, .out = state}, error);
}

/* Gives `shown` the cues that leave an entity as it was saved. */
static const struct entity_state *restore_entity(struct audio *audio,
                                                 const struct saved_audio_entity *saved) {
    const struct saved_audio_motion *motion = &saved->motion;
    state_require(&audio->pool, !world_state_find(&audio->shown, saved->name), "entity");
    const struct entity_state *entity =
        world_state_apply_cue(&audio->shown, &(struct cue){.kind = CUE_SPAWN,
                                                           .actor = saved->name,
                                                           .like = saved->like,
                                                           .at = SOME_POINT(saved->at),
                                                           .facing = SOME_INT(saved->facing),
                                                           .parent = saved->parent});
    if (!motion->points.count)
        return entity;
    world_state_apply_cue(&audio->shown,
                          &(struct cue){.kind = motion->of_clip ? CUE_CLIP : CUE_MOVE,
                                        .at_us = motion->start_us + motion->paused_us.value,
                                        .op = motion->op,
                                        .actor = saved->name,
                                        .points = motion->points,
                                        .speed = motion->speed,
                                        .duration_us = motion->duration_us,
                                        .arc_mm = motion->arc_mm,
                                        .offset_us = motion->paused_us.value});
    return entity;
}

static void restore_entry(struct audio *audio, enum state_entry_kind kind,
                          union state_entry *entry) {
    switch (kind) {
    case STATE_DOOR:
        audio_apply_cue(audio, &(struct cue){.kind = CUE_DOOR,
                                             .door = entry->saved_audio_door.name,
                                             .open = SOME_INT(entry->saved_audio_door.open),
                                             .locked = SOME_INT(entry->saved_audio_door.locked)});
        break;
    case STATE_DEMOLITION:
        audio_apply_cue(audio, &(struct cue){.kind = CUE_DEMOLISH,
                                             .at = SOME_POINT(entry->saved_audio_demolition.at),
                                             .radius_mm = entry->saved_audio_demolition.radius_mm});
        break;
    case STATE_ENTITY:
        audio_follow_solid(audio, restore_entity(audio, &entry->saved_audio_entity));
        break;
    case STATE_CHARACTER:
        characters_restore(audio->characters, &entry->character_instance);
        break;
    case STATE_TUNING:
    case STATE_EMITTER:
    case STATE_LIVE_LOOP:
    case STATE_CAPTION:
    case STATE_SOUNDSCAPE:
        soundscape_restore(audio->soundscape, kind, entry);
        break;
    case STATE_AUDIO:
    case STATE_ENTRY_KINDS:
        state_require(&audio->pool, false, "order");
    }
}

static void set_state(struct audio *audio, const struct audio_state *state) {
    audio->state = *state;
    audio->tick = tick_at_or_after(state->reached_us, audio->content->tick_rate);
}

static void restore(void *context) {
    struct audio *audio = context;
    struct state_reader reader = {audio->records, &audio->scratch, &audio->words, 0};
    union state_entry entry;
    enum state_entry_kind kind = state_take(&reader, &entry);
    state_require(&audio->pool, kind == STATE_AUDIO, "order");
    const struct audio_state state = entry.audio_state;
    reader.now_us = state.reached_us;
    while (kind != STATE_SOUNDSCAPE) {
        kind = state_take(&reader, &entry);
        restore_entry(audio, kind, &entry);
    }
    state_require(&audio->pool, !reader.rest.size, "order");
    set_state(audio, &state); /* after the doors, demolitions and solids, which disturb the probe */

    struct entity_list entities = world_state_entities(&audio->shown, &audio->scratch);
    for (size_t i = 0; i < entities.count; i++) {
        characters_restore_entity(audio->characters, entities.items[i], state.reached_us,
                                  &audio->scratch);
        soundscape_restore_entity(audio->soundscape, entities.items[i]);
    }
}

enum status audio_restore(const struct content *content, uint64_t seed,
                          struct sector_source sectors, struct span state, struct audio **audio,
                          struct error *error) {
    return audio_make(content, seed, sectors, restore, state, audio, error);
}

static void decode(struct audio *audio, const struct record *record, void *value) {
    arena_reset(&audio->scratch);
    if (record_get(record, &audio->scratch, value, &audio->failure))
        pool_fail_with(&audio->pool, &audio->failure);
}

static void join(void *context) {
    struct audio *audio = context;
    struct record record;
    struct scene scene = {.at_us = -1};
    if (!record_take(&audio->records, &record) && record.kind == RECORD_SCENE)
        decode(audio, &record, &scene);
    if (scene.at_us < 0 || scene.at_us > STATE_TIME_LIMIT_US / 2)
        pool_fail(&audio->pool, STATUS_DAMAGED, "audio has no scene to start from");
    set_state(audio, &(struct audio_state){.reached_us = scene.at_us});
    while (!record_take(&audio->records, &record) && record.kind == RECORD_RECAP) {
        struct cue cue;
        decode(audio, &record, &cue);
        cue.at_us = scene.at_us;
        audio_apply_cue(audio, &cue);
    }
    characters_join(audio->characters, scene.at_us);
}

enum status audio_join(const struct content *content, uint64_t seed, struct sector_source sectors,
                       struct span scene, struct audio **audio, struct error *error) {
    return audio_make(content, seed, sectors, join, scene, audio, error);
}

enum status audio_recap(struct audio *audio, struct bytes *out, struct error *error) {
    const struct audio_state *state = &audio->state;
    const char *listener = audio->content->listener;
    if (listener && state->probe.reported.tail) {
        struct audio_cue cue = space_probe_cue(&state->probe, listener, state->reached_us);
        record_put(out, RECORD_AUDIO_RECAP, &cue);
    }
    soundscape_recap(audio->soundscape, state->reached_us, out);
    return out->failed ? error_no_memory(error) : STATUS_OK;
}

static bool has_same_doors(const struct content *a, const struct content *b) {
    bool same = a->doors.count == b->doors.count;
    for (size_t i = 0; same && i < a->doors.count; i++)
        same = text_equal(a->doors.items[i].name, b->doors.items[i].name) &&
               a->doors.items[i].start.transmission == b->doors.items[i].start.transmission;
    return same;
}

/* Levels that cannot be compared, for lack of memory, count as different. */
static bool has_same_level(const struct content *a, const struct content *b) {
    struct bytes first = {0};
    struct bytes second = {0};
    level_encode(a->level, &first);
    level_encode(b->level, &second);
    bool same =
        !first.failed && !second.failed && span_equal(bytes_span(&first), bytes_span(&second));
    bytes_release(&first);
    bytes_release(&second);
    return same;
}

static void prepare_reload(void *context) {
    const struct audio_call *call = context;
    struct audio *audio = call->audio;
    struct space_probe *probe = &audio->state.probe;
    int64_t now_us = audio->state.reached_us;
    bool reshaped = call->reshaped || audio_solids_differ(audio, call->next);
    audio->written.size = 0;
    if (call->next->hash != audio->content->hash)
        characters_prepare_reload(audio->characters, call->next, now_us);
    soundscape_prepare_reload(audio->soundscape, call->next, reshaped, now_us);
    if (!text_equal(call->next->listener, audio->content->listener))
        *probe = (struct space_probe){0};
    else if (reshaped)
        *probe = (struct space_probe){.reported = probe->reported};
    bytes_append(call->out, audio->written.data, audio->written.size);
    if (audio->written.failed || call->out->failed)
        pool_fail_no_memory(&audio->pool);
}

enum status audio_reload(struct audio *audio, const struct content *content, struct bytes *out,
                         struct error *error) {
    bool reshaped =
        !has_same_doors(audio->content, content) || !has_same_level(audio->content, content);
    struct bytes state = {0};
    enum status status = pool_run(&audio->pool, prepare_reload,
                                  &(struct audio_call){audio, out, content, reshaped}, error);
    if (!status)
        status = audio_save(audio, &state, error);
    if (!status) {
        uint64_t seed = audio->seed;
        struct sector_source sectors = audio->sectors;
        audio_clear(audio);
        status = audio_start(audio, content, seed, sectors, restore, bytes_span(&state), error);
    }
    bytes_release(&state);
    return status;
}
