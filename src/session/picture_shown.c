/* The world as shown, found as a game would find it: by obeying cues. */
#include "base/fixed.h"
#include "session/picture.h"

#include <string.h>

struct playing {
    int64_t op, controller;
    const char *clip;
};

/* What a portrait is in the middle of. */
struct motion {
    struct portrait *portrait;
    struct course course; /* it owns the points and times; none if it is standing */
    int64_t start_us;
    struct maybe_int paused_us; /* how far along it waits */
    VEC(struct playing) clips;
};

struct stage {
    struct picture *picture;
    struct pool *pool;
    struct log_reader *reader;
    struct arena scratch;
    struct map motions;
    VEC(struct motion *) motion_list;
    bool has_scene, past_the_moment;
    struct error damage;
};

static struct motion *motion_of(struct stage *stage, const char *name) {
    struct portrait *portrait = picture_portrait(stage->picture, name);
    struct motion *motion = map_get_text(&stage->motions, portrait->name);
    if (motion)
        return motion;
    motion = POOL_NEW(stage->pool, struct motion);
    motion->portrait = portrait;
    map_put_text(stage->pool, &stage->motions, portrait->name, motion);
    VEC_PUSH(stage->pool, &stage->motion_list, motion);
    return motion;
}

static void catch_up(struct motion *motion, int64_t now_us) {
    if (motion->course.points.count)
        portrait_follow(motion->portrait, &motion->course,
                        motion->paused_us.set ? motion->paused_us.value
                                              : now_us - motion->start_us);
}

static void halt(struct stage *stage, struct motion *motion, int64_t now_us) {
    catch_up(motion, now_us);
    motion->portrait->bound_for.set = false;
    pool_free(stage->pool, motion->course.points.items);
    pool_free(stage->pool, motion->course.times_us.items);
    motion->course = (struct course){0};
}

/* A walk goes at its speed. A flight, or root motion, takes its duration. */
static void set_going(struct stage *stage, struct motion *motion, const struct cue *cue) {
    struct points points = cue->points;
    bool timed = cue->kind == CUE_CLIP || cue->duration_us;
    if (!points.count || cue->speed < 0 || (timed && points.count != 2))
        return;
    halt(stage, motion, cue->at_us);
    int64_t *times = pool_alloc(stage->pool, points.count, sizeof *times);
    if (timed)
        times[0] = fixed_max(cue->duration_us, 0);
    else
        course_time(points, fixed_max(cue->speed, 1), times);
    points.items = pool_copy(stage->pool, points.items, points.count * sizeof *points.items);
    motion->course = (struct course){points,
                                     {times, points.count - 1},
                                     fixed_clamp(cue->arc_mm, -POINT_LIMIT_MM, POINT_LIMIT_MM),
                                     timed};
    int64_t offset_us = cue->kind == CUE_MOVE ? cue->offset_us : 0;
    motion->start_us = cue->at_us - offset_us;
    motion->paused_us = (struct maybe_int){cue->kind == CUE_MOVE && !cue->speed, offset_us};
}

static void set_text(struct stage *stage, const char **field, const char *text) {
    pool_free(stage->pool, *field);
    *field = NULL;
    *field = pool_copy_text(stage->pool, text);
}

static void set_pose(struct stage *stage, struct motion *motion, const struct cue *cue) {
    struct portrait *portrait = motion->portrait;
    if (cue->at.set || cue->parent) {
        halt(stage, motion, cue->at_us);
        set_text(stage, &portrait->parent, cue->parent);
        set_text(stage, &portrait->socket, cue->socket);
    }
    if (cue->at.set)
        portrait->at = cue->at.value;
    if (cue->facing.set)
        portrait->facing = cue->facing.value;
}

static void end_clip(struct stage *stage, struct motion *motion, const struct cue *cue) {
    struct playing *clips = motion->clips.items;
    for (size_t i = 0; i < motion->clips.count; i++) {
        if (clips[i].op == cue->op && clips[i].controller == cue->controller) {
            pool_free(stage->pool, clips[i].clip);
            memmove(&clips[i], &clips[i + 1], (--motion->clips.count - i) * sizeof *clips);
            return;
        }
    }
}

static void obey(struct stage *stage, const struct cue *cue) {
    if (!cue->actor || cue->kind >= CUE_SOUND)
        return;
    struct motion *motion = motion_of(stage, cue->actor);
    struct portrait *portrait = motion->portrait;
    if (cue->kind == CUE_SPAWN || cue->kind == CUE_REMOVE) {
        portrait->exists = cue->kind == CUE_SPAWN;
        set_text(stage, &portrait->like, cue->like);
        while (portrait->vars.count)
            picture_set_var(stage->picture, portrait,
                            &(struct var){.name = portrait->vars.items[0].name});
    }
    if (cue->kind == CUE_CLIP || cue->kind == CUE_CLIP_END)
        end_clip(stage, motion, cue);
    if (cue->kind == CUE_CLIP && cue->clip)
        VEC_PUSH(
            stage->pool, &motion->clips,
            (struct playing){cue->op, cue->controller, pool_copy_text(stage->pool, cue->clip)});
    for (size_t i = 0; i < cue->vars.count; i++)
        picture_set_var(stage->picture, portrait, &cue->vars.items[i]);
    set_pose(stage, motion, cue);
    set_going(stage, motion, cue);
}

/* The first scene sets the stage. Later ones say nothing that the cues have not. */
static void take_record(struct stage *stage, const struct record *record, int64_t *recaps) {
    bool wanted = record->kind == RECORD_SCENE || (record->kind == RECORD_RECAP && *recaps > 0) ||
                  (record->kind == RECORD_CUE && stage->has_scene);
    union record_value value;
    struct error error;
    if (!wanted || stage->past_the_moment)
        return;
    arena_reset(&stage->scratch);
    if (record_get(record, &stage->scratch, &value, &error))
        pool_fail_with(stage->pool, &error);
    int64_t at_us = record->kind == RECORD_SCENE ? value.scene.at_us : value.cue.at_us;
    stage->past_the_moment = at_us >= stage->picture->at_us;
    if (stage->past_the_moment)
        return;
    if (record->kind != RECORD_SCENE) {
        *recaps -= record->kind == RECORD_RECAP;
        obey(stage, &value.cue);
    } else if (!stage->has_scene) {
        stage->has_scene = true;
        *recaps = value.scene.cues;
    }
}

static void play_on(struct stage *stage) {
    struct log_batch batch = {0};
    int64_t recaps = 0;
    for (stage->past_the_moment = false; !batch.end && !stage->past_the_moment;) {
        struct error error;
        enum status status = log_reader_next(stage->reader, &batch, &error);
        if (status == STATUS_DAMAGED) {
            stage->damage = error;
            return;
        }
        if (status)
            pool_fail_with(stage->pool, &error);
        for (size_t i = 0; i < batch.records.count; i++)
            take_record(stage, &batch.records.items[i], &recaps);
    }
}

static void draw(void *context) {
    struct stage *stage = context;
    /* A keyframe's scene comes when its tick arrives, which after a stall may be too late. */
    for (int64_t tick = stage->picture->tick; tick >= -1 && !stage->has_scene; tick--) {
        struct error error;
        if (log_reader_seek(stage->reader, tick, &tick, &error))
            pool_fail_with(stage->pool, &error);
        play_on(stage);
    }
    for (size_t i = 0; i < stage->motion_list.count; i++) {
        struct motion *motion = stage->motion_list.items[i];
        catch_up(motion, stage->picture->at_us);
        for (size_t k = 0; k < motion->clips.count; k++)
            VEC_PUSH(stage->pool, &motion->portrait->doing, motion->clips.items[k].clip);
    }
    picture_finish(stage->picture);
}

enum status picture_shown(struct log_reader *reader, int64_t tick, struct picture *picture,
                          struct error *error) {
    struct stage stage = {.picture = picture,
                          .pool = &picture->pool,
                          .reader = reader,
                          .scratch.pool = &picture->pool};
    enum status status = picture_begin(reader, tick, picture, error);
    if (picture->tick < 0)
        return status;
    if (pool_run(&picture->pool, draw, &stage, error)) {
        picture->tick = -1;
        return error->status;
    }
    if (stage.damage.status)
        *error = stage.damage;
    return stage.damage.status ? stage.damage.status : status;
}
