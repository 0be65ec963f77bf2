/* Passing each cue to the parts of audio, and stepping those parts once a tick. */
#include "audio/private.h"

#include <stdlib.h>

static void hear(struct audio *audio, const struct cue *played, bool from_part,
                 const struct character_cue *character);

static void play_character(void *context, const struct character_cue *cue, bool from_part) {
    struct audio *audio = context;
    struct character_cue named;
    if (audio->state.names_footfalls && !cue->sound &&
        (cue->kind == CHARACTER_FOOTSTEP || cue->kind == CHARACTER_LANDING)) {
        named = *cue;
        named.sound = FOOTSTEP_SOUND;
        cue = &named;
    }
    record_put(&audio->written, RECORD_CHARACTER, cue);
    hear(audio,
         &(struct cue){.at_us = cue->at_us,
                       .op = cue->op,
                       .actor = cue->actor,
                       .sound = cue->sound,
                       .at = SOME_POINT(cue->at)},
         from_part, cue);
}

static void create_parts(void *context) {
    struct audio *audio = context;
    audio->characters =
        characters_create(&audio->pool, audio->content, audio->seed, &audio->shown, &audio->words,
                          (struct character_sink){play_character, audio});
    audio->soundscape =
        soundscape_create(&(struct soundscape_def){&audio->pool, audio->content, &audio->shown,
                                                   audio->world, audio->hearing, &audio->written});
}

enum status audio_start(struct audio *audio, const struct content *content, uint64_t seed,
                        struct sector_source sectors, void (*populate)(void *audio),
                        struct span records, struct error *error) {
    audio->content = content;
    audio->seed = seed;
    audio->sectors = sectors;
    audio->records = records;
    audio->scratch.pool = &audio->pool;
    audio->shown = (struct world_state){.pool = &audio->pool, .poses_only = true};
    if (content_make_world(content, &audio->world, error) ||
        hearing_create(audio->world, &audio->hearing, error) ||
        (content->listener && rooms_create(audio->world, &audio->rooms, error)) ||
        pool_run(&audio->pool, create_parts, audio, error))
        return error->status;
    hearing_stream_from(audio->hearing, sectors);
    return pool_run(&audio->pool, populate, audio, error);
}

enum status audio_make(const struct content *content, uint64_t seed, struct sector_source sectors,
                       void (*populate)(void *audio), struct span records, struct audio **audio,
                       struct error *error) {
    *audio = calloc(1, sizeof **audio);
    if (!*audio)
        return error_no_memory(error);
    if (!audio_start(*audio, content, seed, sectors, populate, records, error))
        return STATUS_OK;
    audio_destroy(*audio);
    *audio = NULL;
    return error->status;
}

static void spawn_cast(void *context) {
    struct audio *audio = context;
    const struct content *content = audio->content;
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct cast_member *member = &content->cast.items[i];
        audio_apply_cue(audio,
                        &(struct cue){.kind = CUE_SPAWN,
                                      .actor = member->name,
                                      .like = member->kind->name,
                                      .at = SOME_POINT(content_start(content, member, audio->seed)),
                                      .facing = SOME_INT(member->kind->facing)});
    }
}

enum status audio_create(const struct content *content, uint64_t seed, struct sector_source sectors,
                         struct audio **audio, struct error *error) {
    return audio_make(content, seed, sectors, spawn_cast, (struct span){0}, audio, error);
}

void audio_name_footfalls(struct audio *audio) {
    audio->state.names_footfalls = true;
}

int64_t audio_time_us(const struct audio *audio) {
    return audio->state.reached_us;
}

void audio_clear(struct audio *audio) {
    soundscape_release(audio->soundscape);
    rooms_destroy(audio->rooms);
    hearing_destroy(audio->hearing);
    world_destroy(audio->world);
    bytes_release(&audio->written);
    pool_release(&audio->pool);
    *audio = (struct audio){0};
}

void audio_destroy(struct audio *audio) {
    if (audio)
        audio_clear(audio);
    free(audio);
}

static void require(struct audio *audio, enum status status) {
    if (status != STATUS_OK)
        pool_fail_with(&audio->pool, &audio->failure);
}

/* Starts an audio cue with the time, the listener and its ears. Returns false if the listener does
 * not exist. */
static bool find_listener(const struct audio *audio, int64_t now_us, struct audio_cue *cue) {
    struct point feet;
    if (!audio->content->listener ||
        !world_state_locate(&audio->shown, audio->content->listener, now_us, &feet))
        return false;
    *cue = (struct audio_cue){
        .at_us = now_us, .actor = audio->content->listener, .at = hearing_ear(audio->world, feet)};
    return true;
}

static void report_space(struct audio *audio, int64_t now_us) {
    struct point ear = audio->state.probe.ear;
    struct space_measures space = space_probe_space(&audio->state.probe);
    space.outdoorness = hearing_outdoorness(audio->hearing, ear);
    enum reverb_tail tail = TAIL_NONE;
    require(audio, rooms_tail_at(audio->rooms, ear, &tail, &audio->failure));
    if (!space_probe_report(&audio->state.probe, space, tail ? tail : space_probe_tail(space)))
        return;
    struct audio_cue cue = space_probe_cue(&audio->state.probe, audio->content->listener, now_us);
    record_put(&audio->written, RECORD_AUDIO, &cue);
}

/* Runs the ticks before a time. A tick runs after the cues of its own moment. */
static void step_until(struct audio *audio, int64_t time_us) {
    int64_t rate = audio->content->tick_rate;
    for (; tick_start_us(audio->tick, rate) < time_us; audio->tick++) {
        characters_run_until(audio->characters, tick_start_us(audio->tick, rate));
        soundscape_step(audio->soundscape, tick_start_us(audio->tick, rate));
        struct audio_cue cue;
        if (find_listener(audio, tick_start_us(audio->tick, rate), &cue) &&
            space_probe_step(&audio->state.probe, audio->world, cue.at))
            report_space(audio, cue.at_us);
    }
    characters_run_until(audio->characters, time_us);
    audio->state.reached_us = fixed_max(audio->state.reached_us, time_us);
}

/* Gives the last instant's cues their frame. The soundscape needs two steps to see that everything
 * is at rest. */
static void finish(struct audio *audio) {
    characters_run_until(audio->characters, audio->state.reached_us + 1);
    for (int i = 0; i < 2; i++)
        soundscape_step(audio->soundscape, tick_start_us(audio->tick++, audio->content->tick_rate));
}

static struct point source_of(const struct audio *audio, const struct cue *played, bool from_part) {
    struct point feet;
    if (from_part && played->actor &&
        world_state_locate(&audio->shown, played->actor, played->at_us, &feet))
        return source_of_part(audio->world, feet, played->at.value);
    return hearing_ear(audio->world, played->at.value);
}

/* Writes the muffling and caption of a one-off sound. `character` is the cue that played it, or
 * NULL. */
static void hear(struct audio *audio, const struct cue *played, bool from_part,
                 const struct character_cue *character) {
    static const struct sound undeclared = {0};
    struct audio_cue moment;
    if (!played->at.set || !played->sound || !find_listener(audio, played->at_us, &moment))
        return;
    const struct sound *sound = map_get_text(&audio->content->sounds, played->sound);
    struct one_off one_off = gain_one_off(sound ? sound : &undeclared, character);
    moment.op = played->op;
    moment.sound = played->sound;
    moment.source = played->actor;
    struct audio_cue muffling = moment;
    struct hearing_way way;
    require(audio,
            muffling_measure(audio->world, audio->hearing, source_of(audio, played, from_part),
                             one_off, &muffling, &way, &audio->failure));
    record_put(&audio->written, RECORD_AUDIO, &muffling);
    int64_t gain = gain_of_one_off(one_off, &muffling);
    if (gain && captions_cover(audio->content, one_off, character))
        soundscape_caption(audio->soundscape, &moment, one_off, gain, &way);
}

static void change_door(struct audio *audio, const struct cue *cue) {
    const struct door_def *def =
        cue->door ? map_get_text(&audio->content->door_names, cue->door) : NULL;
    if (!def)
        return;
    world_set_door(audio->world, def->number,
                   (struct door){cue->open.value, cue->locked.value, def->start.transmission});
    audio->state.probe.current = false;
}

static void demolish(struct audio *audio, const struct cue *cue) {
    struct demolition demolition = {cue->at.value, cue->radius_mm};
    require(audio, world_demolish(audio->world, demolition, &audio->failure));
    audio->state.probe.current = false;
}

struct vanished_carrier {
    struct world_state *shown;
    const char *name;
    struct point at;
};

static void leave_behind(void *context, const char *name) {
    const struct vanished_carrier *carrier = context;
    world_state_apply_cue(carrier->shown, &(struct cue){.kind = CUE_PARENT,
                                                        .actor = name,
                                                        .at = SOME_POINT(carrier->at),
                                                        .parent = carrier->name});
}

/* Nothing is kept of an entity that is gone. What it carried stays where the entity last was, until
 * cues of its own come. */
static void apply_to_entity(struct audio *audio, const struct cue *cue) {
    struct vanished_carrier carrier = {.shown = &audio->shown, .name = cue->actor};
    if (cue->kind == CUE_REMOVE &&
        world_state_locate(&audio->shown, cue->actor, cue->at_us, &carrier.at))
        soundscape_visit_load(audio->soundscape, cue->actor, leave_behind, &carrier);
    const struct entity_state *changed = world_state_apply_cue(&audio->shown, cue);
    soundscape_apply_cue(audio->soundscape, cue, changed);
    if (changed)
        audio_follow_solid(audio, changed);
    if (changed && !changed->exists)
        world_state_forget(&audio->shown, cue->actor);
}

void audio_apply_cue(struct audio *audio, const struct cue *cue) {
    if (cue->kind == CUE_VARS) /* nothing is heard of them, and `world` is no entity */
        return;
    characters_apply_cue(audio->characters, cue);
    if (cue->actor && cue_has(cue, CUE_CHANGES_ENTITY)) {
        apply_to_entity(audio, cue);
        return;
    }
    if (cue->kind == CUE_SOUND)
        hear(audio, cue, cue->part, NULL);
    else if (cue->kind == CUE_DOOR)
        change_door(audio, cue);
    else if (cue->kind == CUE_DEMOLISH)
        demolish(audio, cue);
    else if (cue_has(cue, CUE_CHANGES_SCENERY))
        pool_fail(&audio->pool, STATUS_FAILED,
                  "audio cannot follow a `%s` cue, which changes the scenery: add a case to "
                  "src/audio/audio.c, and an ENTRY to src/audio/state.inl",
                  cue_traits[cue->kind].name);
    soundscape_apply_cue(audio->soundscape, cue, NULL);
}

static void follow(void *context) {
    struct audio *audio = context;
    for (struct record record; !record_take(&audio->records, &record);) {
        if (record.kind != RECORD_CUE)
            continue;
        struct cue cue;
        arena_reset(&audio->scratch);
        require(audio, record_get(&record, &audio->scratch, &cue, &audio->failure));
        /* Time never goes back, even if a snapshot is later than the cues that follow it. */
        cue.at_us = fixed_max(cue.at_us, audio->state.reached_us);
        step_until(audio, cue.at_us);
        audio_apply_cue(audio, &cue);
    }
    if (audio->shown_us == NEVER_US)
        finish(audio);
    else
        step_until(audio, audio->shown_us);
    if (audio->written.failed)
        pool_fail_no_memory(&audio->pool);
}

enum status audio_follow(struct audio *audio, struct span records, int64_t shown_us,
                         struct bytes *out, struct error *error) {
    audio->records = records;
    audio->shown_us = shown_us;
    audio->written.size = 0;
    if (pool_run(&audio->pool, follow, audio, error))
        return error->status;
    bytes_append(out, audio->written.data, audio->written.size);
    return out->failed ? error_no_memory(error) : STATUS_OK;
}
