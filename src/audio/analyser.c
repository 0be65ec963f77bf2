/* Applying a character's cues to its gait, flight and clips, and writing its effect state. */
#include "audio/character.h"

#include <string.h>

enum {
    MM_NM = 1000000,     /* a speed times microseconds is in nanometres */
    SWING_ANGLE = 30000, /* of a walker's elbow, each way */
};

/* Following cues. */

static void walk_until(struct gait_cycle *cycle, int64_t now_us) {
    cycle->into_nm += cycle->speed * (now_us - cycle->since_us);
    cycle->since_us = now_us;
}

static void land(struct analyser *analyser) {
    analyser->airborne = false;
    analyser->landed = true;
}

static void set_motion(struct analyser *analyser, enum motion motion, int64_t now_us) {
    struct gait_cycle *cycle = &analyser->cycle;
    walk_until(cycle, now_us);
    cycle->speed = 0;
    /* A route is whole millimetres long, though its time is rounded. */
    if (analyser->motion == MOTION_WALK && motion != MOTION_WALK)
        cycle->into_nm = fixed_scale(cycle->into_nm, 1, MM_NM) * MM_NM;
    if (analyser->motion == MOTION_FLIGHT && motion != MOTION_FLIGHT) {
        analyser->flight_end_us = SOME_INT(now_us);
        land(analyser);
    } else if (motion == MOTION_WALK && analyser->airborne) {
        land(analyser);
    }
    if (motion == MOTION_FLIGHT || motion == MOTION_CARRIED) {
        analyser->airborne = motion == MOTION_FLIGHT;
        /* A flight that begins as another ends is a bounce. */
        analyser->landed &= analyser->airborne && analyser->flight_end_us.set &&
                            analyser->flight_end_us.value == now_us;
    }
    analyser->motion = motion;
}

static void start_timed_motion(struct analyser *analyser, enum motion motion,
                               const struct cue *cue) {
    struct point from = cue->points.items[0];
    struct point to = cue->points.items[cue->points.count - 1];
    bool flight = motion == MOTION_FLIGHT;
    set_motion(analyser, motion, cue->at_us);
    analyser->timed =
        (struct timed_motion){.start_us = cue->at_us - (flight ? cue->offset_us : 0),
                              .duration_us = flight && !cue->speed ? 0 : cue->duration_us,
                              .run_mm = point_distance(from, point_make(to.x, from.y, to.z)),
                              .rise_mm = (int64_t)to.y - from.y,
                              .arc_mm = cue->arc_mm};
}

static void apply_move(struct analyser *analyser, const struct cue *cue) {
    analyser->op = cue->op;
    if (cue->duration_us && cue->points.count) {
        start_timed_motion(analyser, MOTION_FLIGHT, cue);
    } else {
        set_motion(analyser, MOTION_WALK, cue->at_us);
        analyser->cycle.speed = cue->speed;
    }
}

static int64_t clip_time_us(const struct marked_clip *marked, int64_t now_us) {
    return marked->offset_us + fixed_scale(now_us - marked->since_us, marked->rate, FIXED_ONE);
}

static int64_t clip_reaches_us(const struct marked_clip *marked, int64_t time_us) {
    if (time_us == NEVER_US || marked->rate <= 0)
        return NEVER_US;
    return marked->since_us +
           fixed_div_ceil((time_us - marked->offset_us) * FIXED_ONE, marked->rate);
}

/* Returns the clip time at which a mark next comes, or NEVER_US. */
static int64_t next_mark_us(const struct marked_clip *marked, struct maybe_int mark_us) {
    if (!mark_us.set || (mark_us.value <= marked->passed_us && !marked->loop))
        return NEVER_US;
    int64_t length_us = marked->clip->length_us;
    int64_t behind_us = fixed_max(marked->passed_us + 1 - mark_us.value, 0);
    return mark_us.value + fixed_div_ceil(behind_us, length_us) * length_us;
}

static bool lands_next(const struct marked_clip *marked) {
    const struct clip_foley *foley = &marked->clip->foley;
    return next_mark_us(marked, foley->land_us) < next_mark_us(marked, foley->jump_us);
}

/* Passes a clip's jump and land marks, and returns the clip time of the next. A flight overrides
 * them: it decides whether the character is in the air, and its end is the landing of any clip that
 * had begun by then. */
static int64_t pass_marks(struct analyser *analyser, struct marked_clip *marked, int64_t time_us) {
    const struct clip *clip = marked->clip;
    /* Of many laps at once, the last two have the same effect as all. */
    if (marked->loop)
        marked->passed_us = fixed_max(marked->passed_us, time_us - 2 * clip->length_us);
    int64_t jump_us = next_mark_us(marked, clip->foley.jump_us);
    int64_t land_us = next_mark_us(marked, clip->foley.land_us);
    marked->passed_us = fixed_max(marked->passed_us, time_us);
    for (;;) {
        bool jumps = jump_us < land_us;
        int64_t *mark_us = jumps ? &jump_us : &land_us;
        if (*mark_us > time_us)
            return *mark_us;
        *mark_us = marked->loop ? *mark_us + clip->length_us : NEVER_US;
        bool flew =
            analyser->flight_end_us.set && analyser->flight_end_us.value >= marked->began_us;
        if (jumps)
            analyser->airborne = true;
        else if (analyser->motion != MOTION_FLIGHT && (analyser->airborne || !flew))
            land(analyser);
    }
}

static const struct clip *clip_named(const struct content *content, const char *name) {
    return name ? map_get_text(&content->clips, name) : NULL;
}

static const struct foley_event *event_named(const struct clip *clip, const char *name) {
    return clip && name ? map_get_text(&clip->foley.events, name) : NULL;
}

static struct marked_clip *find_clip(struct analyser *analyser, const struct cue *cue) {
    for (size_t i = 0; i < analyser->clips.count; i++) {
        struct marked_clip *marked = &analyser->clips.items[i];
        if (marked->op == cue->op && marked->controller == cue->controller)
            return marked;
    }
    return NULL;
}

static bool holds_key(const struct clip_foley *foley) {
    return foley->jump_us.set || foley->land_us.set || foley->events.count;
}

static void apply_clip(struct analyser *analyser, const struct cue *cue) {
    const struct clip *clip = clip_named(analyser->content, cue->clip);
    if (cue->points.count)
        start_timed_motion(analyser, MOTION_ROOT, cue);
    if (!clip || !(holds_key(&clip->foley) || clip->foley.action || clip->foley.elbow.count))
        return;
    struct marked_clip *marked = find_clip(analyser, cue);
    if (!marked) {
        VEC_PUSH(analyser->pool, &analyser->clips,
                 (struct marked_clip){.name = clip->name,
                                      .clip = clip,
                                      .op = cue->op,
                                      .controller = cue->controller,
                                      .loop = cue->loop,
                                      .passed_us = -1,
                                      .began_us = cue->at_us});
        marked = &analyser->clips.items[analyser->clips.count - 1];
        analyser->op = cue->op;
    }
    marked->since_us = cue->at_us;
    marked->offset_us = cue->offset_us;
    marked->rate = cue->rate;
}

/* A clip that plays to its end passes the marks in its blend-out. A clip that is cut in the middle
 * of its own jump lands the character. */
static void end_clip(struct analyser *analyser, const struct cue *cue) {
    struct marked_clip *marked = find_clip(analyser, cue);
    if (!marked)
        return;
    bool whole = cue->outcome == CLIP_PLAYED && !marked->loop;
    pass_marks(analyser, marked,
               whole ? marked->clip->length_us : clip_time_us(marked, cue->at_us));
    if (analyser->airborne && analyser->motion != MOTION_FLIGHT && lands_next(marked))
        land(analyser);
    size_t after = --analyser->clips.count - (size_t)(marked - analyser->clips.items);
    memmove(marked, marked + 1, after * sizeof *marked);
}

static void reach_event(struct analyser *analyser, const struct cue *cue) {
    const struct clip *clip = clip_named(analyser->content, cue->clip);
    const struct foley_event *event = event_named(clip, cue->event);
    struct maybe_point part = cue->part ? cue->at : (struct maybe_point){0};
    if (event)
        VEC_PUSH(analyser->pool, &analyser->events,
                 (struct reached_event){clip->name, event->name, cue->op, part, event});
}

bool analyser_apply_cue(struct analyser *analyser, const struct cue *cue) {
    switch (cue->kind) {
    case CUE_MOVE:
        apply_move(analyser, cue);
        return true;
    case CUE_CLIP:
        apply_clip(analyser, cue);
        return true;
    case CUE_CLIP_END:
        end_clip(analyser, cue);
        return true;
    case CUE_FOLEY:
        reach_event(analyser, cue);
        return true;
    case CUE_VOICE:
        voice_director_tell(&analyser->director, &cue->direction, cue->at_us, analyser->pool,
                            analyser->words);
        return true;
    case CUE_STOP:
    case CUE_PLACE:
    case CUE_PARENT:
        if (cue->at.set || cue->parent)
            set_motion(analyser, cue->parent ? MOTION_CARRIED : MOTION_NONE, cue->at_us);
        return true;
    default:
        return false;
    }
}

/* Writing the state. A function that returns a time returns when it next needs a frame. */

/* The elbow swings steadily from one end to the other in each stride. */
static int64_t write_swing(const struct analyser *analyser, struct effect_state *state) {
    const struct gait_cycle *cycle = &analyser->cycle;
    int64_t stride_mm = analyser->character->stride_mm;
    int64_t stride_nm = stride_mm * MM_NM;
    int64_t sweep = (int64_t)2 * SWING_ANGLE;
    int64_t angle = SWING_ANGLE - fixed_scale(sweep, cycle->into_nm, stride_nm);
    state->elbow = cycle->next_foot == FOOT_RIGHT ? angle : -angle;
    state->elbow_speed = fixed_scale(sweep, cycle->speed, stride_mm);
    if (angle <= BRUSH_ANGLE || !analyser->character->cloth)
        return NEVER_US;
    int64_t left_nm = fixed_scale(stride_nm, SWING_ANGLE - BRUSH_ANGLE, sweep) - cycle->into_nm;
    return state->at_us + fixed_div_ceil(left_nm, cycle->speed);
}

/* A step is at the microsecond nearest to the end of its stride. */
static int64_t write_steps(struct analyser *analyser, struct effect_state *state) {
    struct gait_cycle *cycle = &analyser->cycle;
    int64_t stride_nm = analyser->character->stride_mm * MM_NM;
    walk_until(cycle, state->at_us);
    if (2 * (stride_nm - cycle->into_nm) < fixed_max(cycle->speed, 1)) {
        cycle->into_nm = fixed_min(cycle->into_nm - stride_nm, stride_nm / 2);
        state->steps++;
        state->step_us = state->at_us;
        state->step_gait = cycle->gait;
        state->foot = cycle->next_foot;
        cycle->next_foot = state->foot == FOOT_RIGHT ? FOOT_LEFT : FOOT_RIGHT;
    }
    state->walking = cycle->speed > 0;
    state->speed = cycle->speed;
    state->elbow = state->elbow_speed = 0;
    if (!state->walking) {
        if (analyser->motion != MOTION_WALK) /* a pause within a route keeps the stride */
            *cycle = (struct gait_cycle){0};
        return NEVER_US;
    }
    cycle->gait = character_gait(analyser->character, cycle->speed);
    return fixed_min(write_swing(analyser, state),
                     state->at_us + fixed_scale(stride_nm - cycle->into_nm, 1, cycle->speed));
}

/* At a share s of its time, a flight has risen by rise * s + 4 * arc * s * (1 - s). */
static void write_timed_motion(const struct analyser *analyser, struct effect_state *state) {
    const struct timed_motion *timed = &analyser->timed;
    int64_t whole_us = timed->duration_us;
    state->impact = 0;
    if ((analyser->motion != MOTION_FLIGHT && analyser->motion != MOTION_ROOT) || whole_us <= 0)
        return;
    int64_t time_us = fixed_clamp(state->at_us - timed->start_us, 0, whole_us);
    int64_t fall_um = fixed_scale(4 * timed->arc_mm * FIXED_ONE, 2 * time_us - whole_us, whole_us) -
                      timed->rise_mm * FIXED_ONE;
    state->impact = fixed_max(fixed_scale(fall_um, SECOND_US / FIXED_ONE, whole_us), 0);
    state->speed = fixed_scale(timed->run_mm, SECOND_US, whole_us);
}

static size_t first_key_after(const struct clip_foley *foley, int64_t time_us) {
    size_t low = 0;
    for (size_t high = foley->elbow.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (foley->elbow.items[middle].at_us > time_us)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* The curve is straight between its keys, and level beyond them. */
static int64_t write_curve(const struct marked_clip *marked, struct effect_state *state) {
    const struct clip_foley *foley = &marked->clip->foley;
    const struct elbow_key *keys = foley->elbow.items;
    int64_t length_us = marked->clip->length_us;
    int64_t time_us = clip_time_us(marked, state->at_us);
    int64_t lap_us = marked->loop ? time_us / length_us * length_us : 0;
    size_t next = first_key_after(foley, time_us - lap_us);
    state->elbow_speed = 0;
    state->elbow = keys[next ? next - 1 : 0].angle;
    if (next == foley->elbow.count)
        return marked->loop ? clip_reaches_us(marked, lap_us + length_us) : NEVER_US;
    int64_t goal_us = keys[next].at_us;
    if (next) {
        struct elbow_key from = keys[next - 1];
        int64_t turn = keys[next].angle - from.angle;
        int64_t span_us = goal_us - from.at_us;
        state->elbow += fixed_scale(turn, time_us - lap_us - from.at_us, span_us);
        state->elbow_speed =
            fixed_scale(fixed_abs(turn) * marked->rate, SECOND_US / FIXED_ONE, span_us);
        int64_t gap = fixed_abs(from.angle) - BRUSH_ANGLE;
        if (fixed_abs(state->elbow) > BRUSH_ANGLE && state->elbow * turn < 0 &&
            gap < fixed_abs(turn))
            goal_us = from.at_us + fixed_scale(span_us, gap, fixed_abs(turn));
    }
    return clip_reaches_us(marked, lap_us + goal_us);
}

static int64_t write_clips(struct analyser *analyser, struct effect_state *state) {
    int64_t next_us = NEVER_US;
    state->action = NULL;
    for (size_t i = 0; i < analyser->clips.count; i++) {
        struct marked_clip *marked = &analyser->clips.items[i];
        const struct clip_foley *foley = &marked->clip->foley;
        int64_t mark_us = pass_marks(analyser, marked, clip_time_us(marked, state->at_us));
        next_us = fixed_min(next_us, clip_reaches_us(marked, mark_us));
        if (foley->elbow.count)
            next_us = fixed_min(next_us, write_curve(marked, state));
        if (foley->action)
            state->action = foley->action;
        state->still &= !holds_key(foley);
    }
    return next_us;
}

static void soak(struct analyser *analyser, struct effect_state *state) {
    if (analyser->floor_wet < state->wetness)
        return;
    state->wetness = analyser->soaked = analyser->floor_wet;
    analyser->soaked_us = state->at_us;
}

static void write_footing(struct analyser *analyser, struct effect_state *state) {
    struct footing footing = zones_footing(&analyser->content->zones, state->at);
    state->zone = footing.zone ? footing.zone->name : NULL;
    voice_director_locate(&analyser->director, footing.voice, state->at_us);
    state->voice = voice_director_orders(&analyser->director, state->at_us);
    state->material = footing.material ? footing.material->name : NULL;
    state->floor_matrix = footing.material ? footing.material->matrix : NULL;
    state->floor_layer = footing.layer;
    state->layer = state->airborne && footing.layer != LAYER_WATER ? LAYER_AIR : footing.layer;

    int64_t dry_us = analyser->character->dry_us;
    int64_t dried =
        fixed_scale(fixed_min(state->at_us - analyser->soaked_us, dry_us), FIXED_ONE, dry_us);
    state->wetness = analyser->soaked - dried;
    soak(analyser, state); /* by the floor that it has stood on until now */
    if (analyser->landed && footing.layer == LAYER_GROUND) { /* though it may bounce */
        analyser->floor_wet = footing.wet;
        soak(analyser, state);
    }
    analyser->floor_wet = state->layer == LAYER_GROUND ? footing.wet : 0;
    if (state->layer == LAYER_WATER)
        analyser->floor_wet = FIXED_ONE;
    soak(analyser, state);
}

int64_t analyser_write(struct analyser *analyser, int64_t now_us, struct point at,
                       struct effect_state *state) {
    state->at_us = now_us;
    state->at = at;
    state->op = analyser->op;
    int64_t next_us = write_steps(analyser, state);
    write_timed_motion(analyser, state);
    state->gait = character_gait(analyser->character, state->speed);
    state->still = !state->speed;
    next_us = fixed_min(next_us, write_clips(analyser, state));
    state->airborne = analyser->airborne;
    state->still &= !state->airborne;
    state->landings += analyser->landed;
    write_footing(analyser, state);
    analyser->landed = false;
    next_us = fixed_min(next_us, voice_director_due_us(&analyser->director, now_us));
    state->events.items = analyser->events.items;
    state->events.count = analyser->events.count;
    analyser->events.count = 0;

    if (analyser->motion == MOTION_NONE && state->wetness == analyser->floor_wet)
        return next_us;
    int64_t rate = analyser->content->tick_rate;
    return fixed_min(next_us, tick_start_us(tick_at_or_after(now_us + 1, rate), rate));
}

/* Restoring, joining and reloading. */

void analyser_resume(struct analyser *analyser) {
    size_t count = 0;
    for (size_t i = 0; i < analyser->clips.count; i++) {
        struct marked_clip marked = analyser->clips.items[i];
        marked.clip = clip_named(analyser->content, marked.name);
        if (marked.clip)
            analyser->clips.items[count++] = marked;
    }
    analyser->clips.count = count;
    count = 0;
    for (size_t i = 0; i < analyser->events.count; i++) {
        struct reached_event reached = analyser->events.items[i];
        reached.event = event_named(clip_named(analyser->content, reached.clip), reached.name);
        if (reached.event)
            analyser->events.items[count++] = reached;
    }
    analyser->events.count = count;
}

void analyser_join(struct analyser *analyser, int64_t now_us) {
    for (size_t i = 0; i < analyser->clips.count; i++) {
        struct marked_clip *marked = &analyser->clips.items[i];
        pass_marks(analyser, marked, clip_time_us(marked, now_us) - 1);
    }
    analyser->landed = false;
}

void analyser_prepare_reload(struct analyser *analyser, const struct content *next) {
    for (size_t i = 0; i < analyser->clips.count; i++) {
        struct marked_clip edited = analyser->clips.items[i];
        edited.clip = clip_named(next, edited.name);
        if (analyser->airborne && analyser->motion != MOTION_FLIGHT &&
            lands_next(&analyser->clips.items[i]) && !(edited.clip && lands_next(&edited)))
            land(analyser);
    }
}

void analyser_release(struct analyser *analyser) {
    pool_free(analyser->pool, analyser->clips.items);
    pool_free(analyser->pool, analyser->events.items);
}
