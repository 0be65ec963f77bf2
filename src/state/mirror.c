/* The world as a client has it that has obeyed every cue so far. */
#include "state/mirror.h"

#include "base/fixed.h"
#include "base/text.h"
#include "record/trend.h"

#include <stdlib.h>
#include <string.h>

/* Of an entity that exists. */
struct likeness {
    struct link in_mirror;
    struct tracked *tracked;
    const char *like;
    VEC(struct vars) vars; /* each a list of one, by name */
    VEC(struct cue) clips;
    /* Whose the tracked course is: a move, or a clip's root motion. */
    struct mover {
        int64_t kind, op, controller, speed, duration_us;
    } mover;
};

static void forget(struct mirror *mirror, struct likeness *likeness) {
    struct pool *pool = mirror->tracker.pool;
    for (size_t i = 0; i < likeness->vars.count; i++)
        type_free(pool, &type_vars, &likeness->vars.items[i]);
    for (size_t i = 0; i < likeness->clips.count; i++)
        type_free(pool, &type_cue, &likeness->clips.items[i]);
    map_put_text(pool, &mirror->by_name, likeness->tracked->name, NULL);
    list_remove(&mirror->likenesses, &likeness->in_mirror);
    pool_free(pool, likeness->vars.items);
    pool_free(pool, likeness->clips.items);
    pool_free(pool, likeness->like);
    pool_free(pool, likeness);
}

static struct likeness *introduce(struct mirror *mirror, struct tracked *tracked,
                                  const char *like) {
    struct pool *pool = mirror->tracker.pool;
    struct likeness *likeness = POOL_NEW(pool, struct likeness);
    likeness->tracked = tracked;
    likeness->like = pool_copy_text(pool, like);
    map_put_text(pool, &mirror->by_name, tracked->name, likeness);
    list_append(&mirror->likenesses, &likeness->in_mirror);
    return likeness;
}

static void set_var(struct pool *pool, struct likeness *likeness, const struct var *var) {
    size_t i = 0;
    while (i < likeness->vars.count && strcmp(likeness->vars.items[i].items->name, var->name) < 0)
        i++;
    struct vars *vars = likeness->vars.items;
    if (i < likeness->vars.count && text_equal(vars[i].items->name, var->name)) {
        type_free(pool, &type_vars, &vars[i]);
        memmove(&vars[i], &vars[i + 1], (--likeness->vars.count - i) * sizeof *vars);
    }
    if (var->value.kind == VALUE_NONE)
        return;
    VEC_PUSH(pool, &likeness->vars, (struct vars){0});
    vars = likeness->vars.items;
    memmove(&vars[i + 1], &vars[i], (likeness->vars.count - 1 - i) * sizeof *vars);
    type_copy(pool, &type_vars, &vars[i], &(struct vars){var, 1});
}

static void obey_clip(struct pool *pool, struct likeness *likeness, const struct cue *cue) {
    struct cue *clips = likeness->clips.items;
    for (size_t i = 0; i < likeness->clips.count; i++) {
        if (clips[i].op == cue->op && clips[i].controller == cue->controller) {
            type_free(pool, &type_cue, &clips[i]);
            memmove(&clips[i], &clips[i + 1], (--likeness->clips.count - i) * sizeof *clips);
            break;
        }
    }
    if (cue->kind == CUE_CLIP_END)
        return;
    struct cue copy;
    type_copy(pool, &type_cue, &copy, cue);
    VEC_PUSH(pool, &likeness->clips, copy);
}

static void obey_door(struct mirror *mirror, const struct cue *cue) {
    struct pool *pool = mirror->tracker.pool;
    struct cue *door = map_get_text(&mirror->doors_by_name, cue->door);
    if (!door) {
        door = POOL_NEW(pool, struct cue);
        *door = (struct cue){.kind = CUE_DOOR, .door = pool_copy_text(pool, cue->door)};
        map_put_text(pool, &mirror->doors_by_name, door->door, door);
        VEC_PUSH(pool, &mirror->doors, door);
    }
    door->open = cue->open;
    door->locked = cue->locked;
}

static void obey_cue(struct mirror *mirror, const struct cue *cue) {
    struct pool *pool = mirror->tracker.pool;
    if (cue->kind == CUE_DOOR && cue->door)
        obey_door(mirror, cue);
    if (cue->kind == CUE_DEMOLISH)
        VEC_PUSH(pool, &mirror->demolitions,
                 (struct cue){.kind = CUE_DEMOLISH,
                              .at_us = cue->at_us,
                              .op = cue->op,
                              .at = cue->at,
                              .radius_mm = cue->radius_mm});
    struct tracked *tracked = tracker_obey(&mirror->tracker, cue);
    struct likeness *likeness = tracked ? map_get_text(&mirror->by_name, tracked->name) : NULL;
    if (likeness && (cue->kind == CUE_SPAWN || cue->kind == CUE_REMOVE)) {
        forget(mirror, likeness);
        likeness = NULL;
    }
    if (tracked && cue->kind == CUE_SPAWN)
        likeness = introduce(mirror, tracked, cue->like);
    if (!likeness)
        return;
    if (cue->points.count)
        likeness->mover =
            (struct mover){cue->kind, cue->op, cue->controller, cue->speed, cue->duration_us};
    if (cue->kind == CUE_CLIP || cue->kind == CUE_CLIP_END)
        obey_clip(pool, likeness, cue);
    for (size_t i = 0; i < cue->vars.count; i++)
        if (cue->vars.items[i].name)
            set_var(pool, likeness, &cue->vars.items[i]);
}

static void obey_ambience(struct mirror *mirror, const struct audio_cue *cue) {
    struct pool *pool = mirror->tracker.pool;
    struct audio_cue *loops = mirror->ambience.items;
    for (size_t i = 0; i < mirror->ambience.count; i++) {
        if (text_equal(loops[i].source, cue->source) && text_equal(loops[i].sound, cue->sound)) {
            type_free(pool, &type_audio_cue, &loops[i]);
            loops[i] = loops[--mirror->ambience.count];
            break;
        }
    }
    if (!cue->level.value)
        return;
    struct audio_cue copy;
    type_copy(pool, &type_audio_cue, &copy, cue);
    copy.steady = false; /* to a newcomer, its level is news */
    VEC_PUSH(pool, &mirror->ambience, copy);
}

void mirror_obey(struct mirror *mirror, const struct live_cue *cue) {
    if (cue->kind == RECORD_CUE)
        obey_cue(mirror, cue->cue);
    else if (cue->kind == RECORD_AUDIO && cue->audio->kind == AUDIO_AMBIENCE)
        obey_ambience(mirror, cue->audio);
}

/* How far along its course it is, if it has yet to reach the end. */
static struct maybe_int progress_of(const struct tracked *tracked, int64_t now_us) {
    int64_t time_us =
        tracked->paused_us.set ? tracked->paused_us.value : now_us - tracked->start_us;
    return (struct maybe_int){
        tracked->course.points.count && time_us < course_duration_us(&tracked->course), time_us};
}

static struct points rest_of_way(const struct course *course, int64_t time_us,
                                 struct arena *arena) {
    size_t ahead = course_ahead(course, time_us);
    size_t count = 1 + course->points.count - ahead;
    struct point *points = arena_alloc(arena, count, sizeof *points);
    points[0] = course_position(course, time_us);
    memcpy(points + 1, course->points.items + ahead, (count - 1) * sizeof *points);
    return (struct points){points, count};
}

static const struct cue *move_now(const struct likeness *likeness, int64_t now_us,
                                  struct arena *arena) {
    const struct tracked *tracked = likeness->tracked;
    const struct mover *mover = &likeness->mover;
    struct maybe_int done_us = progress_of(tracked, now_us);
    if (mover->kind != CUE_MOVE || !done_us.set)
        return NULL;
    struct cue *cue = arena_alloc(arena, 1, sizeof *cue);
    *cue = (struct cue){CUE_MOVE, now_us, mover->op, tracked->name, .speed = mover->speed};
    if (!mover->duration_us) {
        cue->points = rest_of_way(&tracked->course, done_us.value, arena);
        return cue;
    }
    cue->points = tracked->course.points;
    cue->arc_mm = tracked->course.arc_mm;
    cue->duration_us = mover->duration_us;
    cue->offset_us = done_us.value;
    return cue;
}

static struct cue clip_now(const struct likeness *likeness, struct cue cue, int64_t now_us,
                           struct arena *arena) {
    const struct mover *mover = &likeness->mover;
    const struct course *course = &likeness->tracked->course;
    struct maybe_int done_us = progress_of(likeness->tracked, now_us);
    bool moves = done_us.set && mover->kind == CUE_CLIP && mover->op == cue.op &&
                 mover->controller == cue.controller;
    int64_t since_us = now_us - cue.at_us;
    cue.at_us = now_us;
    cue.offset_us += fixed_scale(since_us, cue.rate, FIXED_ONE);
    cue.blend_us = fixed_max(cue.blend_us - since_us, 0);
    cue.points = moves ? rest_of_way(course, done_us.value, arena) : (struct points){0};
    cue.duration_us = moves ? course_duration_us(course) - done_us.value : 0;
    return cue;
}

static struct live_entity describe(const struct mirror *mirror, const struct likeness *likeness,
                                   int64_t now_us, struct arena *arena) {
    struct tracked *tracked = likeness->tracked;
    struct tracked *carrier = tracker_last_carrier(&mirror->tracker, tracked);
    tracked_catch_up(carrier, now_us);
    struct var *vars = arena_alloc(arena, likeness->vars.count, sizeof *vars);
    for (size_t i = 0; i < likeness->vars.count; i++)
        vars[i] = trend_advance(*likeness->vars.items[i].items, now_us);
    struct cue *clips = arena_alloc(arena, likeness->clips.count, sizeof *clips);
    for (size_t i = 0; i < likeness->clips.count; i++)
        clips[i] = clip_now(likeness, likeness->clips.items[i], now_us, arena);
    return (struct live_entity){.name = tracked->name,
                                .like = likeness->like,
                                .at = carrier->at,
                                .facing = carrier->facing,
                                .parent = tracked->parent,
                                .socket = tracked->socket,
                                .vars = {vars, likeness->vars.count},
                                .clips = {clips, likeness->clips.count},
                                .move = move_now(likeness, now_us, arena)};
}

bool mirror_describe_entity(struct mirror *mirror, const char *name, int64_t now_us,
                            struct arena *arena, struct live_entity *entity) {
    const struct likeness *likeness = map_get_text(&mirror->by_name, name);
    if (likeness)
        *entity = describe(mirror, likeness, now_us, arena);
    return likeness != NULL;
}

static int entities_by_name(const void *a, const void *b) {
    return strcmp(((const struct live_entity *)a)->name, ((const struct live_entity *)b)->name);
}

static int doors_by_name(const void *a, const void *b) {
    return strcmp(((const struct cue *)a)->door, ((const struct cue *)b)->door);
}

void mirror_describe(struct mirror *mirror, struct arena *arena, struct live_state *state) {
    struct live_entity *entities = arena_alloc(arena, mirror->by_name.count, sizeof *entities);
    size_t count = 0;
    LIST_EACH (likeness, &mirror->likenesses, struct likeness, in_mirror) {
        entities[count++] = describe(mirror, likeness, state->at_us, arena);
    }
    qsort(entities, count, sizeof *entities, entities_by_name);
    struct cue *doors = arena_alloc(arena, mirror->doors.count, sizeof *doors);
    for (size_t i = 0; i < mirror->doors.count; i++) {
        doors[i] = *mirror->doors.items[i];
        doors[i].at_us = state->at_us;
    }
    qsort(doors, mirror->doors.count, sizeof *doors, doors_by_name);
    state->entities.items = entities;
    state->entities.count = count;
    state->doors.items = doors;
    state->doors.count = mirror->doors.count;
    state->demolitions.items = mirror->demolitions.items;
    state->demolitions.count = mirror->demolitions.count;
    state->ambience.items = mirror->ambience.items;
    state->ambience.count = mirror->ambience.count;
}
