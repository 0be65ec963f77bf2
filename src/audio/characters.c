/* Character audio: runs the frames of every actor that has a character, in order of time. */
#include "audio/character.h"
#include "base/heap.h"

/* In the order that their cues are sent. */
static const struct effect_component *const components[] = {
    &component_history,
    &component_foley,
    &component_cloth,
    &component_voice,
};

struct character_instance {
    const char *name;
    int64_t number; /* orders the frames of one moment */
    struct heap_node next_frame;
    struct analyser analyser;
    struct effect_state previous, current;
    void *memories[COUNT_OF(components)];
};

struct character_audio {
    struct pool *pool;
    const struct content *content;
    uint64_t seed;
    const struct world_state *shown;
    struct character_sink sink;
    struct map by_name;
    struct map words; /* interned words of voice directions */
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
    if (time_us != NEVER_US)
        heap_set(characters->pool, &characters->frames, &actor->next_frame, time_us, actor->number);
}

static void add(struct character_audio *characters, const char *name, const struct kind *kind,
                int64_t now_us) {
    if (!kind || !kind->character)
        return;
    struct character_instance *actor = POOL_NEW(characters->pool, struct character_instance);
    actor->name = pool_copy_text(characters->pool, name);
    actor->number = characters->made++;
    actor->analyser = (struct analyser){.pool = characters->pool,
                                        .content = characters->content,
                                        .character = kind->character,
                                        .words = &characters->words};
    actor->previous = actor->current = (struct effect_state){.at_us = now_us, .still = true};
    for (size_t i = 0; i < COUNT_OF(components); i++)
        if (components[i]->memory_size)
            actor->memories[i] = pool_alloc(characters->pool, 1, components[i]->memory_size);
    map_put_text(characters->pool, &characters->by_name, actor->name, actor);
    schedule(characters, actor, now_us);
}

static void drop(struct character_audio *characters, struct character_instance *actor) {
    heap_remove(&characters->frames, &actor->next_frame);
    map_put_text(characters->pool, &characters->by_name, actor->name, NULL);
    analyser_release(&actor->analyser);
    for (size_t i = 0; i < COUNT_OF(components); i++)
        pool_free(characters->pool, actor->memories[i]);
    pool_free(characters->pool, actor->name);
    pool_free(characters->pool, actor);
}

struct character_audio *characters_create(struct pool *pool, const struct content *content,
                                          uint64_t seed, const struct world_state *shown,
                                          struct character_sink sink) {
    struct character_audio *characters = POOL_NEW(pool, struct character_audio);
    *characters = (struct character_audio){
        .pool = pool, .content = content, .seed = seed, .shown = shown, .sink = sink};
    for (size_t i = 0; i < content->cast.count; i++)
        add(characters, content->cast.items[i].name, content->cast.items[i].kind, 0);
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

static void run_frame(struct character_audio *characters, struct character_instance *actor,
                      int64_t now_us) {
    struct point at = actor->current.at;
    (void)world_state_locate(characters->shown, actor->name, now_us, &at);
    int64_t next_us = analyser_write(&actor->analyser, now_us, at, &actor->current);

    const struct effect_frame frame = {.content = characters->content,
                                       .seed = characters->seed,
                                       .actor = actor->name,
                                       .character = actor->analyser.character,
                                       .previous = &actor->previous,
                                       .current = &actor->current,
                                       .sink = characters->sink};
    for (size_t i = 0; i < COUNT_OF(components); i++)
        next_us = fixed_min(next_us, components[i]->render(&frame, actor->memories[i]));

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
    if (cue->kind == CUE_SPAWN && cue->actor && cue->like)
        add(characters, cue->actor, map_get_text(&characters->content->kinds, cue->like),
            cue->at_us);
}
