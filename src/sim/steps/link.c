/* Crosses one link of a route. With a clip, the crossing is an ARB whose root motion is the link.
 * Without one, it is a straight flight. So the renderer, audio and games need nothing new. */
#include "content/limits.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/steps/effect.h"
#include "sim/steps/journey.h"

struct point route_foothold(const struct sim *sim, const struct entity *entity) {
    return route_is_on_link(entity) ? course_position(&pose_route(entity)->course, NEVER_US)
                                    : pose_position(sim, entity);
}

static int64_t walking_time_us(const struct op *op) {
    return fixed_clamp(fixed_scale(points_length(op->points), SECOND_US, op->speed), 1,
                       LIMIT_TIME_US);
}

/* A looping clip plays as many whole laps as come nearest to its own `moves`, or else to the
 * walker's speed. */
static size_t count_laps(const struct clip *clip, const struct op *op) {
    int64_t lap_us = clip->length_us - clip->blend_out_us;
    int64_t lap_mm = point_distance((struct point){0}, clip->moves.value);
    if (!clip->loop)
        return 1;
    int64_t laps = lap_mm ? fixed_scale(points_length(op->points), 1, lap_mm)
                          : fixed_scale(walking_time_us(op), 1, lap_us);
    int64_t most =
        fixed_min(LIMIT_PLAYED_CLIPS / ((int64_t)clip->events.count + 1), LIMIT_TIME_US / lap_us);
    return (size_t)fixed_max(fixed_min(laps, most), 1);
}

/* Each lap is a controller that cannot be interrupted, so even a late renderer shows all of it. */
static struct controllers lay_laps(struct sim *sim, const struct lane *lane,
                                   const struct clip *clip, const struct op *op) {
    const struct ref *role = &lane->interaction->program->lanes.items[lane_index(lane)];
    const char *part = role_of(sim, lane->interaction, role).part;
    size_t count = count_laps(clip, op);
    struct controller *laps = SCRATCH(sim, struct controller, count);
    struct point *marks = SCRATCH(sim, struct point, count + 1);
    for (size_t i = 0; i <= count; i++)
        marks[i] =
            point_between(op->points.items[0], op->points.items[1], (int64_t)i, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        laps[i] =
            (struct controller){.actor = op->actor,
                                .part = op->mask ? part : NULL,
                                .mask = op->mask,
                                .clip = clip->name,
                                .start_us = (int64_t)i * (clip->length_us - clip->blend_out_us),
                                .length_us = clip->length_us,
                                .blend_out_us = clip->blend_out_us,
                                .max_rate = clip->max_rate,
                                .moves = {&marks[i], 2}};
    return (struct controllers){laps, count};
}

static struct events lay_events(struct sim *sim, const struct clip *clip, size_t laps) {
    struct event *events = SCRATCH(sim, struct event, laps * clip->events.count);
    size_t count = 0;
    for (size_t i = 0; i < laps * clip->events.count; i++) {
        struct event event = clip->events.items[i % clip->events.count];
        event.controller = (int64_t)(i / clip->events.count);
        if (event.sound || event.vfx || event.foley)
            events[count++] = event;
    }
    return (struct events){events, count};
}

/* A link that goes straight up or down leaves the walker facing as it came. */
static void face_across(struct sim *sim, const struct entity *walker, const struct op *op) {
    struct op turn = {.kind = OP_PLACE,
                      .actor = op->actor,
                      .interaction = op->interaction,
                      .channels = op->channels,
                      .mask = op->mask,
                      .line = op->line};
    int64_t before = walker->fields->facing;
    turn.facing = SOME_INT(point_heading(op->points.items[0], op->points.items[1], before));
    if (turn.facing.value != before)
        effect_emit(sim, &(struct timer_fields){.op = turn});
}

int64_t link_cross(struct sim *sim, const struct lane *lane, const struct nav_link *link,
                   struct point to, struct op *op) {
    struct entity *walker = lane->entity;
    const struct clip *clip = link->clip ? map_get_text(&sim->content->clips, link->clip) : NULL;
    struct point *ends = SCRATCH(sim, struct point, 2);
    ends[0] = pose_position(sim, walker);
    ends[1] = to;
    op->actor = walker->name;
    op->link = link->name;
    op->points = (struct points){ends, 2};
    face_across(sim, walker, op);
    if (clip) {
        op->kind = OP_ARB;
        op->controllers = lay_laps(sim, lane, clip, op);
        op->events = lay_events(sim, clip, op->controllers.count);
        op->duration_us =
            (int64_t)op->controllers.count * controller_span_us(op->controllers.items);
    } else {
        op->kind = OP_MOVE;
        op->duration_us = walking_time_us(op);
    }
    op->speed = 0;
    emit_op(sim, op);
    sim->journal.op = op->id;
    struct course course = {op->points, {&op->duration_us, 1}, .steady = true};
    pose_follow(sim, walker,
                &(struct route_fields){
                    .course = course, .start_us = sim->now_us, .op = op->id, .link = link->name});
    hook_note_busy(sim, walker);
    return sim->now_us + op->duration_us;
}
