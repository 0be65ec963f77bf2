/* Character audio: the frames of every actor that has a character, in order of time. */
#include "audio/bodies.h"

#include "audio/analyser.h"
#include "base/fixed.h"
#include "base/heap.h"

/* In the order that their cues are sent. */
static const struct effect_component *const components[] = {
    &component_history,
    &component_foley,
    &component_cloth,
    &component_voice,
};

struct body {
    const char *name;
    int64_t number; /* orders the frames of one moment */
    struct heap_node next_frame;
    struct analyser analyser;
    struct effect_state previous, current;
    void *memories[COUNT_OF(components)];
};

struct bodies {
    struct pool *pool;
    const struct content *content;
    uint64_t seed;
    const struct world_state *shown;
    struct character_sink sink;
    struct map by_name;
    struct map words; /* that steps have told voices */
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

static void schedule(struct bodies *bodies, struct body *body, int64_t time_us) {
    if (time_us != NEVER_US)
        heap_set(bodies->pool, &bodies->frames, &body->next_frame, time_us, body->number);
}

static void add(struct bodies *bodies, const char *name, const struct kind *kind, int64_t now_us) {
    if (!kind || !kind->character)
        return;
    struct body *body = POOL_NEW(bodies->pool, struct body);
    body->name = pool_copy_text(bodies->pool, name);
    body->number = bodies->made++;
    body->analyser = (struct analyser){.pool = bodies->pool,
                                       .content = bodies->content,
                                       .character = kind->character,
                                       .words = &bodies->words};
    body->previous = body->current = (struct effect_state){.at_us = now_us, .still = true};
    for (size_t i = 0; i < COUNT_OF(components); i++)
        if (components[i]->memory_size)
            body->memories[i] = pool_alloc(bodies->pool, 1, components[i]->memory_size);
    map_put_text(bodies->pool, &bodies->by_name, body->name, body);
    schedule(bodies, body, now_us);
}

static void drop(struct bodies *bodies, struct body *body) {
    heap_remove(&bodies->frames, &body->next_frame);
    map_put_text(bodies->pool, &bodies->by_name, body->name, NULL);
    analyser_release(&body->analyser);
    for (size_t i = 0; i < COUNT_OF(components); i++)
        pool_free(bodies->pool, body->memories[i]);
    pool_free(bodies->pool, body->name);
    pool_free(bodies->pool, body);
}

struct bodies *bodies_create(struct pool *pool, const struct content *content, uint64_t seed,
                             const struct world_state *shown, struct character_sink sink) {
    struct bodies *bodies = POOL_NEW(pool, struct bodies);
    *bodies = (struct bodies){
        .pool = pool, .content = content, .seed = seed, .shown = shown, .sink = sink};
    for (size_t i = 0; i < content->cast.count; i++)
        add(bodies, content->cast.items[i].name, content->cast.items[i].kind, 0);
    return bodies;
}

static bool is_on_same_floor(const struct bodies *bodies, const struct body *body,
                             struct footing floor, int64_t time_us) {
    struct point at = body->current.at;
    (void)world_state_locate(bodies->shown, body->name, time_us, &at);
    struct footing then = zones_footing(&bodies->content->zones, at);
    return then.zone == floor.zone && then.material == floor.material && then.wet == floor.wet &&
           then.layer == floor.layer;
}

/* Brings the next frame forward to when the floor changes, if it has by then. Otherwise wetness
 * would depend on when the components happen to ask for frames. */
static int64_t floor_change_us(const struct bodies *bodies, const struct body *body,
                               int64_t next_us) {
    if (!bodies->content->zones.count || body->analyser.motion == MOTION_NONE)
        return next_us;
    struct footing floor = zones_footing(&bodies->content->zones, body->current.at);
    if (is_on_same_floor(bodies, body, floor, next_us))
        return next_us;
    for (int64_t same_us = body->current.at_us; next_us - same_us > 1;) {
        int64_t middle_us = same_us + (next_us - same_us) / 2;
        if (is_on_same_floor(bodies, body, floor, middle_us))
            same_us = middle_us;
        else
            next_us = middle_us;
    }
    return next_us;
}

static void run_frame(struct bodies *bodies, struct body *body, int64_t now_us) {
    struct point at = body->current.at;
    (void)world_state_locate(bodies->shown, body->name, now_us, &at);
    int64_t next_us = analyser_write(&body->analyser, now_us, at, &body->current);

    const struct effect_frame frame = {.content = bodies->content,
                                       .seed = bodies->seed,
                                       .actor = body->name,
                                       .character = body->analyser.character,
                                       .previous = &body->previous,
                                       .current = &body->current,
                                       .sink = bodies->sink};
    for (size_t i = 0; i < COUNT_OF(components); i++)
        next_us = fixed_min(next_us, components[i]->render(&frame, body->memories[i]));

    body->previous = body->current;
    body->previous.events.count = 0;
    schedule(bodies, body, floor_change_us(bodies, body, fixed_max(next_us, now_us + 1)));
}

void bodies_run_until(struct bodies *bodies, int64_t time_us) {
    for (int64_t now_us = 0; (now_us = heap_least_key(&bodies->frames)) < time_us;)
        run_frame(bodies, OWNER_OF(heap_pop(&bodies->frames, now_us), struct body, next_frame),
                  now_us);
}

void bodies_obey(struct bodies *bodies, const struct cue *cue) {
    struct body *body = cue->actor ? map_get_text(&bodies->by_name, cue->actor) : NULL;
    if (body && (cue->kind == CUE_REMOVE || cue->kind == CUE_SPAWN)) {
        /* Its last step or landing may be at this very moment. */
        if (body->next_frame.place)
            run_frame(bodies, body, cue->at_us);
        drop(bodies, body);
    } else if (body && analyser_obey(&body->analyser, cue)) {
        schedule(bodies, body, cue->at_us);
    }
    if (cue->kind == CUE_SPAWN && cue->actor && cue->like)
        add(bodies, cue->actor, map_get_text(&bodies->content->kinds, cue->like), cue->at_us);
}
