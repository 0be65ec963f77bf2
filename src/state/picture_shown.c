/* The world as shown, found as a game would find it: by obeying cues. */
#include "base/fixed.h"
#include "state/picture.h"
#include "state/tracker.h"

#include <string.h>

struct playing {
    int64_t op, controller;
    const char *clip;
};

/* What a portrait is in the middle of. */
struct motion {
    struct portrait *portrait;
    struct tracked *tracked;
    VEC(struct playing) clips;
};

struct stage {
    struct picture *picture;
    struct pool *pool;
    struct log_reader *reader;
    struct arena scratch;
    struct tracker tracker;
    struct map motions;
    VEC(struct motion *) motion_list;
    bool has_scene, past_the_moment;
    struct error damage;
};

static struct motion *motion_of(struct stage *stage, struct tracked *tracked) {
    struct portrait *portrait = picture_portrait(stage->picture, tracked->name);
    struct motion *motion = map_get_text(&stage->motions, portrait->name);
    if (motion)
        return motion;
    motion = POOL_NEW(stage->pool, struct motion);
    motion->portrait = portrait;
    motion->tracked = tracked;
    map_put_text(stage->pool, &stage->motions, portrait->name, motion);
    VEC_PUSH(stage->pool, &stage->motion_list, motion);
    return motion;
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
    if (cue->kind == CUE_DOOR)
        picture_set_door(stage->picture, (struct pictured_door){cue->door, cue->open.value != 0,
                                                                cue->locked.value != 0});
    struct tracked *tracked = tracker_obey(&stage->tracker, cue);
    if (!tracked)
        return;
    struct motion *motion = motion_of(stage, tracked);
    struct portrait *portrait = motion->portrait;
    if (cue->kind == CUE_SPAWN || cue->kind == CUE_REMOVE) {
        pool_free(stage->pool, portrait->like);
        portrait->like = pool_copy_text(stage->pool, cue->like);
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

static void pose(struct portrait *portrait, struct tracked *tracked, int64_t now_us) {
    tracked_catch_up(tracked, now_us);
    portrait->exists = tracked->exists;
    portrait->at = tracked->at;
    portrait->facing = tracked->facing;
    portrait->parent = tracked->parent;
    portrait->socket = tracked->socket;
    if (tracked->course.points.count)
        portrait->bound_for = SOME_POINT(course_position(&tracked->course, NEVER_US));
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
        pose(motion->portrait, motion->tracked, stage->picture->at_us);
        for (size_t k = 0; k < motion->clips.count; k++)
            VEC_PUSH(stage->pool, &motion->portrait->clips, motion->clips.items[k].clip);
    }
    picture_finish(stage->picture);
}

enum status picture_shown(struct log_reader *reader, int64_t tick, struct picture *picture,
                          struct error *error) {
    struct stage stage = {.picture = picture,
                          .pool = &picture->pool,
                          .reader = reader,
                          .tracker.pool = &picture->pool,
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
