/* Character audio: runs the frames of every actor that has a character, in order of time. */
#include "audio/character.h"

enum { FASTEST_RUN = 100 * FIXED_ONE };

/* In the order that their cues are sent. */
static const struct effect_component *const components[] = {
    &component_history,
    &component_foley,
    &component_cloth,
    &component_voice,
};

struct character_audio {
    struct pool *pool;
    const struct content *content;
    uint64_t seed;
    const struct world_state *shown;
    struct character_sink sink;
    struct map by_name;
    struct list all;
    struct map *words;
    struct heap frames;
    int64_t made;
};

void effect_play_from(const struct effect_frame *frame, struct character_cue cue,
                      struct maybe_point part) {
    cue.at_us = frame->current->at_us;
    cue.actor = frame->actor;
    cue.at = part.set ? part.value : frame->current->at;
    frame->sink.play(frame->sink.context, &cue, part.set);
}

void effect_play(const struct effect_frame *frame, struct character_cue cue) {
    effect_play_from(frame, cue, (struct maybe_point){0});
}

static void schedule(struct character_audio *characters, struct character_instance *actor,
                     int64_t time_us) {
    actor->due_us = time_us == NEVER_US ? (struct maybe_int){0} : SOME_INT(time_us);
    if (actor->due_us.set)
        heap_set(characters->pool, &characters->frames, &actor->next_frame, time_us, actor->number);
}

static const struct character *character_of(const struct content *content, const char *name,
                                            const char *like) {
    const struct kind *kind = shown_kind(content, name, like);
    return kind ? kind->character : NULL;
}

/* Adds a copy of `start`, and sets its DERIVED members. */
static struct character_instance *add(struct character_audio *characters,
                                      const struct character_instance *start,
                                      const struct character *character) {
    struct character_instance *actor = pool_copy(characters->pool, start, sizeof *start);
    actor->name = pool_copy_text(characters->pool, start->name);
    actor->number = characters->made++;
    actor->analyser.pool = characters->pool;
    actor->analyser.content = characters->content;
    actor->analyser.character = character;
    actor->analyser.words = characters->words;
    actor->current = actor->previous;
    map_put_text(characters->pool, &characters->by_name, actor->name, actor);
    list_append(&characters->all, &actor->in_all);
    schedule(characters, actor, start->due_us.set ? start->due_us.value : NEVER_US);
    return actor;
}

/* Returns NULL if the entity has no character. */
static struct character_instance *spawn(struct character_audio *characters, const char *name,
                                        const char *like, int64_t now_us) {
    const struct character *character = character_of(characters->content, name, like);
    if (!character)
        return NULL;
    return add(characters,
               &(struct character_instance){.name = name,
                                            .previous = {.at_us = now_us, .still = true},
                                            .due_us = SOME_INT(now_us)},
               character);
}

static void drop(struct character_audio *characters, struct character_instance *actor) {
    heap_remove(&characters->frames, &actor->next_frame);
    map_put_text(characters->pool, &characters->by_name, actor->name, NULL);
    analyser_release(&actor->analyser);
    list_remove(&characters->all, &actor->in_all);
    pool_free(characters->pool, actor->name);
    pool_free(characters->pool, actor);
}

struct character_audio *characters_create(struct pool *pool, const struct content *content,
                                          uint64_t seed, const struct world_state *shown,
                                          struct map *words, struct character_sink sink) {
    struct character_audio *characters = POOL_NEW(pool, struct character_audio);
    *characters = (struct character_audio){.pool = pool,
                                           .content = content,
                                           .seed = seed,
                                           .shown = shown,
                                           .words = words,
                                           .sink = sink};
    return characters;
}

static bool is_on_same_floor(const struct character_audio *characters,
                             const struct character_instance *actor, struct footing floor,
                             int64_t time_us) {
    struct point at = actor->current.at;
    (void)world_state_locate(characters->shown, actor->name, time_us, &at);
    struct footing then = zones_footing(&characters->content->zones, at);
    return then.zone == floor.zone && then.material == floor.material && then.wet == floor.wet &&
           then.layer == floor.layer;
}

/* Brings the next frame forward to when the floor changes, if it has by then. Otherwise wetness
 * would depend on when the components happen to ask for frames. */
static int64_t floor_change_us(const struct character_audio *characters,
                               const struct character_instance *actor, int64_t next_us) {
    if (!characters->content->zones.count || actor->analyser.motion == MOTION_NONE)
        return next_us;
    struct footing floor = zones_footing(&characters->content->zones, actor->current.at);
    if (is_on_same_floor(characters, actor, floor, next_us))
        return next_us;
    for (int64_t same_us = actor->current.at_us; next_us - same_us > 1;) {
        int64_t middle_us = same_us + (next_us - same_us) / 2;
        if (is_on_same_floor(characters, actor, floor, middle_us))
            same_us = middle_us;
        else
            next_us = middle_us;
    }
    return next_us;
}

static struct effect_frame frame_of(const struct character_audio *characters,
                                    const struct character_instance *actor) {
    return (struct effect_frame){.content = characters->content,
                                 .seed = characters->seed,
                                 .actor = actor->name,
                                 .character = actor->analyser.character,
                                 .previous = &actor->previous,
                                 .current = &actor->current,
                                 .sink = characters->sink};
}

static void *memory_of(struct character_instance *actor, const struct effect_component *component) {
    return (char *)&actor->memories + component->memory_offset;
}

static void run_frame(struct character_audio *characters, struct character_instance *actor,
                      int64_t now_us) {
    struct point at = actor->current.at;
    (void)world_state_locate(characters->shown, actor->name, now_us, &at);
    int64_t next_us = analyser_write(&actor->analyser, now_us, at, &actor->current);

    const struct effect_frame frame = frame_of(characters, actor);
    for (size_t i = 0; i < COUNT_OF(components); i++)
        next_us =
            fixed_min(next_us, components[i]->render(&frame, memory_of(actor, components[i])));

    actor->previous = actor->current;
    actor->previous.events.count = 0;
    schedule(characters, actor, floor_change_us(characters, actor, fixed_max(next_us, now_us + 1)));
}

void characters_run_until(struct character_audio *characters, int64_t time_us) {
    for (int64_t now_us = 0; (now_us = heap_least_key(&characters->frames)) < time_us;)
        run_frame(
            characters,
            OWNER_OF(heap_pop(&characters->frames, now_us), struct character_instance, next_frame),
            now_us);
}

void characters_apply_cue(struct character_audio *characters, const struct cue *cue) {
    struct character_instance *actor =
        cue->actor ? map_get_text(&characters->by_name, cue->actor) : NULL;
    if (actor && (cue->kind == CUE_REMOVE || cue->kind == CUE_SPAWN)) {
        /* Its last step or landing may be at this very moment. */
        if (actor->next_frame.place)
            run_frame(characters, actor, cue->at_us);
        drop(characters, actor);
    } else if (actor && analyser_apply_cue(&actor->analyser, cue)) {
        schedule(characters, actor, cue->at_us);
    }
    if (cue->kind == CUE_SPAWN && cue->actor)
        spawn(characters, cue->actor, cue->like, cue->at_us);
}

void characters_save(const struct character_audio *characters, struct bytes *out) {
    LIST_EACH (actor, &characters->all, struct character_instance, in_all)
        state_put(out, STATE_CHARACTER, actor);
}

void characters_restore(struct character_audio *characters, struct character_instance *saved) {
    const struct entity_state *entity = world_state_find(characters->shown, saved->name);
    state_require(characters->pool, entity && !map_get_text(&characters->by_name, saved->name),
                  "character");
    /* A speed that no route has could make a step of every microsecond, with no stop to come. */
    state_require(characters->pool,
                  saved->analyser.cycle.speed <= fixed_max(entity->motion.speed, FASTEST_RUN),
                  "walking speed");
    const struct character *character =
        character_of(characters->content, entity->name, entity->fields.like);
    if (!character) {
        saved->analyser.pool = characters->pool;
        analyser_release(&saved->analyser);
        return;
    }
    struct character_instance *actor = add(characters, saved, character);
    analyser_resume(&actor->analyser);
    const struct effect_frame frame = frame_of(characters, actor);
    for (size_t i = 0; i < COUNT_OF(components); i++)
        if (components[i]->resume)
            components[i]->resume(&frame, memory_of(actor, components[i]));
}

static void join(struct character_instance *actor, int64_t now_us) {
    analyser_join(&actor->analyser, now_us);
    actor->previous.airborne = actor->current.airborne = actor->analyser.airborne;
}

void characters_restore_entity(struct character_audio *characters,
                               const struct entity_state *entity, int64_t now_us,
                               struct arena *scratch) {
    if (map_get_text(&characters->by_name, entity->name))
        return;
    struct character_instance *actor = spawn(characters, entity->name, entity->fields.like, now_us);
    if (!actor)
        return;
    const struct cue carried = {CUE_PARENT, now_us, .parent = entity->fields.parent};
    const struct cue *move = entity_state_sample(entity, entity, now_us, scratch).move;
    analyser_apply_cue(&actor->analyser, move ? move : &carried);
    join(actor, now_us);
}

void characters_join(struct character_audio *characters, int64_t now_us) {
    LIST_EACH (actor, &characters->all, struct character_instance, in_all)
        join(actor, now_us);
}

void characters_prepare_reload(struct character_audio *characters, const struct content *next,
                               int64_t now_us) {
    LIST_EACH (actor, &characters->all, struct character_instance, in_all) {
        analyser_prepare_reload(&actor->analyser, next);
        schedule(characters, actor, now_us);
    }
}
