/* Doors and walls as they are shown. */
#include "render/scenery.h"

#include "render/figure.h"
#include "world/overlay.h"

static const struct door_def *door_named(struct render *render, const char *name) {
    const struct door_def *def = map_get_text(&render->content->door_names, name);
    if (!def)
        pool_fail(&render->pool, STATUS_DAMAGED, "an operation is on `%s`, which is no door", name);
    return def;
}

static struct cue cue_about(const struct render *render, const struct door_def *def) {
    const struct door *door = world_door(render->world, def->number);
    return (struct cue){.kind = CUE_DOOR,
                        .at_us = render->now_us,
                        .door = def->name,
                        .open = SOME_INT(door->open),
                        .locked = SOME_INT(door->locked)};
}

/* Shows those of the operation's values that have won their field. */
static void show_door(struct render *render, const struct op *op, int64_t id, bool opening,
                      bool locking) {
    const struct door_def *def = door_named(render, op->actor);
    struct door door = *world_door(render->world, def->number);
    if (!opening && !locking)
        return;
    door.open = opening ? op->open.value != 0 : door.open;
    door.locked = locking ? op->locked.value != 0 : door.locked;
    world_set_door(render->world, def->number, door);
    struct cue cue = cue_about(render, def);
    cue.op = id;
    cue.actor = op->source;
    render_cue(render, &cue);
}

void scenery_set_door(struct render *render, struct job *job) {
    const struct op *op = &job->op;
    struct figure *door = figure_named(render, op->actor);
    bool opening = op->open.set && figure_take(render, door, &door->opening, op, "door.open");
    bool locking = op->locked.set && figure_take(render, door, &door->locking, op, "door.locked");
    show_door(render, op, op->id, opening, locking);
}

void scenery_restore(struct render *render, const struct op *restore, const struct op *stop) {
    struct figure *door = figure_named(render, restore->actor);
    struct force to = force_restored(restore, stop);
    bool opening = restore->open.set && force_reclaim(&door->opening, restore, to);
    bool locking = restore->locked.set && force_reclaim(&door->locking, restore, to);
    show_door(render, restore, stop->id, opening, locking);
}

static struct cue cue_for_demolition(const struct render *render, struct demolition demolition) {
    return (struct cue){.kind = CUE_DEMOLISH,
                        .at_us = render->now_us,
                        .at = SOME_POINT(demolition.at),
                        .radius_mm = demolition.radius_mm};
}

void scenery_demolish(struct render *render, struct job *job) {
    struct demolition demolition = {job->op.at.value, job->op.radius_mm};
    struct cue cue = cue_for_demolition(render, demolition);
    struct error error;
    if (world_demolish(render->world, demolition, &error))
        pool_fail_with(&render->pool, &error);
    cue.op = job->op.id;
    render_cue(render, &cue);
}

int64_t scenery_recap(struct render *render, struct bytes *out) {
    struct demolitions demolitions = world_demolitions(render->world);
    size_t doors = render->content->doors.count;
    for (size_t i = 0; i < doors + demolitions.count; i++) {
        struct cue cue = i < doors ? cue_about(render, &render->content->doors.items[i])
                                   : cue_for_demolition(render, demolitions.items[i - doors]);
        record_put(out, RECORD_RECAP, &cue);
    }
    return (int64_t)(doors + demolitions.count);
}

bool scenery_has_door(struct render *render, const struct cue *cue) {
    struct cue shown = cue_about(render, door_named(render, cue->door));
    return shown.open.value == cue->open.value && shown.locked.value == cue->locked.value;
}
