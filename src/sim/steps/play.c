/* Runs the `play` step, which emits one ARB. The simulation plays no animation: it only keeps each
 * role busy for its clips' length. content/compile/play.c compiles the step. */
#include "sim/schedule/lane.h"
#include "sim/schedule/late.h"
#include "sim/schedule/timer.h"
#include "sim/steps/effect.h"
#include "sim/steps/journey.h"
#include "sim/steps/refit.h"
#include "sim/steps/root_motion.h"
#include "sim/steps/upset.h"
#include "sim/steps/walking.h"

#include <string.h>

static bool cast_track(struct attempt *attempt, const struct track *track,
                       struct controller *controllers) {
    const struct ref *ref = &attempt->interaction->program->lanes.items[track->lane];
    struct resolved_role role;
    struct spot reach = {0};
    bool reaches = track->ik.kind != REF_NONE;
    if (!attempt_subject(attempt, ref, &role) ||
        (reaches && !attempt_target(attempt, &track->ik, &reach)))
        return false;
    const struct entity *reached = role_of(attempt->sim, attempt->interaction, &track->ik).entity;
    for (size_t i = track->first; i < track->first + track->count; i++) {
        controllers[i].actor = role.entity->name;
        controllers[i].part = role.part;
        controllers[i].mask = role.part ? role_mask(role) : 0;
        controllers[i].ik = reached ? reached->name : NULL;
        controllers[i].ik_at = (struct maybe_point){reaches, reach.at};
    }
    return true;
}

/* Returns where a clip's root motion would take an entity, if nothing were in the way. */
static struct point moved(struct pose pose, const struct clip *clip,
                          const struct controller *controller) {
    int64_t lap_us = clip->length_us - clip->blend_out_us;
    int64_t span_us = controller_span_us(controller);
    struct point offset =
        point_between((struct point){0}, clip->moves.value,
                      controller->loop ? span_us : fixed_min(span_us, lap_us), lap_us);
    return point_offset(pose.at, pose.facing, offset);
}

/* Gives the track's controllers their root motion, and returns all of it as one course. */
static struct course plan_root_motion(const struct attempt *attempt, const struct track *track,
                                      struct entity *entity, struct controller *controllers) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    struct pose pose = pose_of(sim, entity);
    struct point *points = SCRATCH(sim, struct point, 2 * track->count + 1);
    int64_t *times = SCRATCH(sim, int64_t, 2 * track->count);
    size_t legs = 0;
    points[0] = pose.at;
    for (size_t i = track->first; i < track->first + track->count; i++) {
        if (!step->clips[i]->moves.set)
            continue;
        times[legs++] = controllers[i].start_us;
        points[legs] = pose.at;
        pose.at = root_motion_end(sim, attempt->interaction, entity, pose.at,
                                  moved(pose, step->clips[i], &controllers[i]));
        times[legs++] = controllers[i].start_us + controller_span_us(&controllers[i]);
        points[legs] = pose.at;
        controllers[i].moves = (struct points){&points[legs - 1], 2};
    }
    return (struct course){.points = {points, legs + 1}, .times_us = {times, legs}, .steady = true};
}

/* A `play` step, with the clips that it has or had when it began. */
struct performance {
    const struct step *step;
    const struct controller *controllers;
    struct events events;
    bool kept; /* the clips are from the lane's row; see play_keep_clips */
    bool cut;  /* every clip counts as interruptible */
};

static struct performance as_written(const struct step *step) {
    return (struct performance){step, step->controllers.items,
                                .events = {step->events.items, step->events.count}};
}

static struct performance as_begun(const struct lane *lane) {
    const struct step *step = lane_step_at(lane->interaction->program, lane->fields->step);
    if (lane->fields->clips.count != step->controllers.count)
        return as_written(step);
    return (struct performance){step, lane->fields->clips.items, lane->fields->events,
                                .kept = true};
}

static bool has_root_motion(const struct performance *play, const struct track *track) {
    for (size_t i = track->first; i < track->first + track->count; i++)
        if (play->kept ? play->controllers[i].moves.count > 0 : play->step->clips[i]->moves.set)
            return true;
    return false;
}

static struct entity *player_of(const struct interaction *interaction, int64_t position,
                                const struct track *track) {
    return lane_at(interaction, track->lane, position)->entity;
}

/* Where several parts of one entity have root motion, only the first moves it. None moves an entity
 * that is on a link. */
static bool moves_its_player(const struct interaction *interaction, int64_t position,
                             const struct performance *play, const struct track *track) {
    if (!has_root_motion(play, track) || route_is_on_link(player_of(interaction, position, track)))
        return false;
    for (const struct track *other = play->step->tracks.items; other < track; other++)
        if (player_of(interaction, position, other) == player_of(interaction, position, track) &&
            has_root_motion(play, other))
            return false;
    return true;
}

static void start_root_motion(struct attempt *attempt, struct controller *controllers) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    const struct performance play = as_written(step);
    const struct track *tracks = step->tracks.items;
    int64_t position = attempt->interaction->starting;
    for (size_t i = 0; i < step->tracks.count; i++)
        if (moves_its_player(attempt->interaction, position, &play, &tracks[i]))
            route_suspend(sim, player_of(attempt->interaction, position, &tracks[i]));
    sim->journal.op = emit_next_op(sim);
    for (size_t i = 0; i < step->tracks.count; i++) {
        if (!moves_its_player(attempt->interaction, position, &play, &tracks[i]))
            continue;
        struct entity *entity = player_of(attempt->interaction, position, &tracks[i]);
        struct course course = plan_root_motion(attempt, &tracks[i], entity, controllers);
        upset_move(sim, entity, attempt->interaction->id);
        pose_follow(sim, entity,
                    &(struct route_fields){course, 0, sim->now_us, sim->journal.op, {0}, NULL});
    }
}

static void set_kept_clips(struct sim *sim, struct lane *lane, struct controllers clips,
                           struct events events) {
    journal_set(&sim->journal, lane->row, FIELD_WAIT_CLIPS, &clips);
    journal_set(&sim->journal, lane->row, FIELD_WAIT_EVENTS, &events);
}

bool play_start(struct attempt *attempt) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    struct controller *controllers = SCRATCH(sim, struct controller, step->controllers.count);
    memcpy(controllers, step->controllers.items, step->controllers.count * sizeof *controllers);
    for (size_t i = 0; i < step->tracks.count; i++)
        if (!cast_track(attempt, &step->tracks.items[i], controllers))
            return false;
    start_root_motion(attempt, controllers);

    struct op op = {.kind = OP_ARB,
                    .actor = controllers[0].actor,
                    .controllers = {controllers, step->controllers.count},
                    .events = {step->events.items, step->events.count}};
    size_t count = 0;
    struct channel *more = attempt_event_channels(attempt, &op, step->also_blocks.count, &count);
    for (size_t i = 0; i < step->also_blocks.count; i++) {
        struct resolved_role role = role_of(sim, attempt->interaction, &step->also_blocks.items[i]);
        if (role.entity)
            more[i] = (struct channel){
                .entity = role.entity->name, .mask = role_mask(role), .blocks_only = true};
    }
    attempt_address(attempt, &op, (struct channels){more, count});
    emit_op(sim, &op);
    for (size_t i = 0; i < step->tracks.count; i++) {
        struct lane *lane = attempt_lane(attempt, step->tracks.items[i].lane);
        lane_occupy(sim, lane, sim->now_us + step->tracks.items[i].release_us, op.id);
        journal_set_int(&sim->journal, lane->row, FIELD_WAIT_BEGAN, sim->now_us);
        if (lane->fields->clips.count)
            set_kept_clips(sim, lane, (struct controllers){0}, (struct events){0});
    }
    step_run_handlers(attempt, &op);
    return true;
}

/* Returns how a track ends if cancelled `elapsed_us` into the step, and sets when its role is free.
 */
static struct ending end_track(const struct performance *play, const struct track *track,
                               int64_t elapsed_us, int64_t *release_us) {
    size_t i = track->first;
    const struct controller *clips = play->controllers;
    while (i + 1 < track->first + track->count &&
           clips[i].start_us + controller_span_us(&clips[i]) <= elapsed_us)
        i++;
    struct ending ending = {.controller = (int64_t)i};
    *release_us = elapsed_us;
    /* A clip that was due at this very instant has not begun, unless the ARB begins with it. */
    if (clips[i].skippable || (clips[i].start_us && clips[i].start_us >= elapsed_us))
        ending.dropped = true;
    else if (clips[i].interruptible || play->cut)
        ending.clip_us = SOME_INT(elapsed_us - clips[i].start_us);
    else
        *release_us = clips[i].start_us + controller_span_us(&clips[i]);
    return ending;
}

static bool is_withdrawn(const struct performance *play, const struct op *stop, int64_t index,
                         int64_t elapsed_us) {
    if (index < 0 || (size_t)index >= play->events.count)
        return false; /* only a damaged snapshot has such a timer */
    const struct event *event = &play->events.items[index];
    const struct controller *source = &play->controllers[event->controller];
    for (size_t i = 0; i < stop->endings.count; i++) {
        const struct ending *ending = &stop->endings.items[i];
        if (play->controllers[ending->controller].track == source->track)
            return source->start_us + event->at_us > elapsed_us &&
                   event->controller >
                       ending->controller - (ending->dropped || ending->clip_us.set);
    }
    return false;
}

static void emit_stop(struct sim *sim, const struct performance *play, struct op *stop,
                      int64_t elapsed_us) {
    size_t count = 0;
    for (struct timer *timer = timer_first_of(sim, stop->target); timer;
         timer = timer->next_of_source)
        count++;
    struct timer **timers = SCRATCH(sim, struct timer *, count);
    count = 0;
    for (struct timer *timer = timer_first_of(sim, stop->target); timer;
         timer = timer->next_of_source)
        if (is_withdrawn(play, stop, timer->fields->event, elapsed_us))
            timers[count++] = timer;
    effect_emit_stop(sim, timers, count, stop);
}

static void stop_tracks(struct sim *sim, struct lane *lane, const struct performance *play) {
    if (!lane->fields->op) /* another of the step's lanes has stopped it */
        return;
    struct interaction *interaction = lane->interaction;
    int64_t position = lane->fields->step;
    const struct step *step = play->step;
    struct ending *endings = SCRATCH(sim, struct ending, step->tracks.count);
    struct op stop = {.kind = OP_STOP,
                      .interaction = interaction->id,
                      .target = lane->fields->op,
                      .endings = {endings, 0}};
    int64_t began_us = lane->fields->began_us;
    for (size_t i = 0; i < step->tracks.count; i++) {
        const struct track *track = &step->tracks.items[i];
        struct lane *playing = lane_at(interaction, track->lane, position);
        if (playing->fields->op != stop.target)
            continue;
        int64_t release_us = 0;
        struct ending ending = end_track(play, track, sim->now_us - began_us, &release_us);
        lane_cut_short(sim, playing, began_us + release_us);
        if (!ending.dropped && !ending.clip_us.set &&
            (size_t)ending.controller + 1 == track->first + track->count)
            continue;
        const struct route_fields *route = pose_route(playing->entity);
        if (route && route->op == stop.target &&
            moves_its_player(interaction, position, play, track)) {
            sim->journal.op = emit_next_op(sim);
            pose_shorten(sim, playing->entity, release_us);
            ending.moves_to = SOME_POINT(course_position(&route->course, release_us));
        }
        stop.actor = stop.actor ? stop.actor : playing->entity->name;
        endings[stop.endings.count++] = ending;
    }
    if (sim->scheduler.stop_gate.mask)
        stop.channels = late_stop_channels(sim, lane, position, stop.endings);
    if (stop.endings.count)
        emit_stop(sim, play, &stop, sim->now_us - began_us);
}

void play_stop(struct sim *sim, struct lane *lane) {
    struct performance play = as_begun(lane);
    stop_tracks(sim, lane, &play);
}

void play_cut(struct sim *sim, struct lane *lane) {
    struct performance play = as_begun(lane);
    play.cut = true;
    stop_tracks(sim, lane, &play);
}

static bool stop_alike(const struct clip *a, const struct clip *b) {
    bool same = a->length_us == b->length_us && a->blend_out_us == b->blend_out_us &&
                a->interruptible == b->interruptible && a->moves.set == b->moves.set &&
                a->events.count == b->events.count;
    for (size_t i = 0; same && i < a->events.count; i++) {
        const struct event *x = &a->events.items[i];
        const struct event *y = &b->events.items[i];
        /* An event that does nothing is left out of the step's list. */
        same = text_equal(x->name, y->name) && x->at_us == y->at_us &&
               (x->sound || x->vfx || x->foley) == (y->sound || y->vfx || y->foley);
    }
    return same;
}

bool play_has_edited_clip(const struct step *step, const struct content *content) {
    for (size_t i = 0; i < step->controllers.count; i++)
        if (!stop_alike(step->clips[i], map_get_text(&content->clips, step->clips[i]->name)))
            return true;
    return false;
}

/* A kept clip's `moves` is relative to the actor, and says only that it has root motion. */
void play_keep_clips(struct sim *sim, struct lane *lane) {
    struct performance play = as_begun(lane);
    size_t count = play.step->controllers.count;
    if (play.kept)
        return;
    struct controller *clips = SCRATCH(sim, struct controller, count);
    for (size_t i = 0; i < count; i++) {
        struct point *ends = SCRATCH(sim, struct point, 2);
        ends[1] = play.step->clips[i]->moves.value;
        clips[i] = play.controllers[i];
        clips[i].moves = (struct points){ends, play.step->clips[i]->moves.set ? 2 : 0};
    }
    set_kept_clips(sim, lane, (struct controllers){clips, count}, play.events);
}
