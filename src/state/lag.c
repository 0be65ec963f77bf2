/* Follows each operation from its record to its end, and gives a piece for each span in which it
 * waits, or plays behind the simulation. */
#include "state/lag.h"

#include "log/state_replica.h"
#include "record/field.h"

enum { NO_CONTROLLER = -1 };

/* These keep the numbers of a damaged record from overflowing. */
enum { MOST_RATE = 1000 * FIXED_ONE };
#define LONGEST_US (INT64_C(1) << 50)

struct performer {
    const char *name;
    struct traced_op *last_walk; /* has ended, but a late stop may send the walker back */
};

/* One entity's part in an operation: a clip, or else all of it. */
struct role {
    struct performer *performer;
    int64_t controller, track;
    int64_t origin_us; /* when the simulation meant it to begin */
    int64_t span_us;   /* how long it plays in the simulation */
    int64_t ended_us;
    bool idles; /* it is filler, which is never behind */
    bool has_played, is_playing;
    struct lag_piece piece; /* while it plays */
};

struct traced_op {
    struct link in_tracer;
    int64_t id;
    struct maybe_int stamp_us;
    int64_t speed;            /* of a walk */
    int64_t target, after_us; /* of a stop: what it ends, and how far in */
    bool is_waiting, is_walk;
    VEC(struct role) roles;
};

int64_t lag_piece_at(const struct lag_piece *piece, int64_t at_us) {
    int64_t since_us = at_us - piece->from_us;
    if (piece->lag_us == LAG_UNKNOWN)
        return LAG_UNKNOWN;
    int64_t played_us = since_us / FIXED_ONE * piece->rate;
    played_us += since_us % FIXED_ONE * piece->rate / FIXED_ONE;
    return fixed_max(piece->lag_us + since_us - played_us, 0);
}

static struct traced_op *op_numbered(struct lag_tracer *tracer, int64_t id) {
    struct traced_op *op = map_get(&tracer->ops_by_id, (uint64_t)id);
    if (op)
        return op;
    op = POOL_NEW(tracer->pool, struct traced_op);
    op->id = id;
    map_put(tracer->pool, &tracer->ops_by_id, (uint64_t)id, op);
    list_append(&tracer->ops, &op->in_tracer);
    return op;
}

static struct role *add_role(struct lag_tracer *tracer, struct traced_op *op, const char *name,
                             struct role role) {
    role.performer = map_get_text(&tracer->performers, name);
    if (!role.performer) {
        role.performer = POOL_NEW(tracer->pool, struct performer);
        role.performer->name = pool_copy_text(tracer->pool, name);
        map_put_text(tracer->pool, &tracer->performers, role.performer->name, role.performer);
    }
    VEC_PUSH(tracer->pool, &op->roles, role);
    return &op->roles.items[op->roles.count - 1];
}

static struct role *find_role(const struct traced_op *op, int64_t controller) {
    size_t first = (uint64_t)controller < op->roles.count ? (size_t)controller : 0;
    for (size_t i = 0; i < op->roles.count; i++) {
        struct role *role = &op->roles.items[(first + i) % op->roles.count];
        if (role->controller == controller)
            return role;
    }
    return NULL;
}

/* ---- Pieces */

static void put_wait(struct lag_tracer *tracer, const struct role *role, int64_t due_us,
                     int64_t from_us, int64_t to_us) {
    if (from_us < to_us)
        tracer->put(tracer->context, role->performer->name,
                    &(struct lag_piece){from_us, to_us, from_us - due_us, 0});
}

static void end_wait(struct lag_tracer *tracer, struct traced_op *op, int64_t at_us) {
    const struct role *roles = op->roles.items;
    for (size_t i = 0; op->is_waiting && i < op->roles.count; i++)
        if (!i || roles[i].performer != roles[i - 1].performer)
            put_wait(tracer, &roles[i], op->stamp_us.value, op->stamp_us.value, at_us);
    op->is_waiting = false;
}

static void end_piece(struct lag_tracer *tracer, struct role *role, int64_t at_us) {
    struct lag_piece *piece = &role->piece;
    piece->to_us = fixed_min(piece->to_us, at_us - 1);
    if (role->is_playing && !role->idles && piece->from_us <= piece->to_us &&
        (piece->lag_us || piece->rate < FIXED_ONE))
        tracer->put(tracer->context, role->performer->name, piece);
    role->is_playing = false;
    role->ended_us = at_us;
}

static void begin_piece(struct lag_tracer *tracer, struct role *role, int64_t lag_us,
                        int64_t rate) {
    end_piece(tracer, role, tracer->now_us);
    role->piece = (struct lag_piece){tracer->now_us, INT64_MAX, fixed_max(lag_us, 0),
                                     fixed_clamp(rate, 0, MOST_RATE)};
    role->has_played = role->is_playing = true;
}

static void drop_op(struct lag_tracer *tracer, struct traced_op *op) {
    for (size_t i = 0; i < op->roles.count; i++) {
        struct role *role = &op->roles.items[i];
        end_piece(tracer, role, tracer->now_us);
        if (role->performer->last_walk == op)
            role->performer->last_walk = NULL;
    }
    map_put(tracer->pool, &tracer->ops_by_id, (uint64_t)op->id, NULL);
    list_remove(&tracer->ops, &op->in_tracer);
    VEC_RELEASE(tracer->pool, &op->roles);
    pool_free(tracer->pool, op);
}

/* ---- The simulation's records */

static int64_t time_to_walk_us(struct lag_tracer *tracer, struct points points, int64_t speed) {
    if (points.count < 2 || speed <= 0)
        return 0;
    int64_t *times_us = arena_alloc(&tracer->scratch, points.count, sizeof *times_us);
    course_time(points, speed, times_us);
    return times_us[points.count - 2];
}

static void take_op(struct lag_tracer *tracer, const struct op *op) {
    struct traced_op *traced = op_numbered(tracer, op->id);
    traced->stamp_us = SOME_INT(op->stamp_us);
    traced->is_waiting = true;
    traced->speed = op->kind == OP_ROUTE ? op->speed : 0;
    traced->target = op->kind == OP_STOP ? op->target : 0;
    traced->after_us = op->duration_us;
    for (size_t i = 0; i < op->controllers.count; i++) {
        const struct controller *clip = &op->controllers.items[i];
        if (clip->actor)
            add_role(tracer, traced, clip->actor,
                     (struct role){.controller = (int64_t)i,
                                   .track = clip->track,
                                   .origin_us = op->stamp_us + clip->start_us,
                                   .span_us = controller_span_us(clip),
                                   .idles = clip->loop || clip->skippable});
    }
    if (op->actor && !op->controllers.count && !op_has(op, OP_IS_PERCEPTION))
        add_role(tracer, traced, op->actor,
                 (struct role){.controller = NO_CONTROLLER,
                               .origin_us = op->stamp_us,
                               .span_us = time_to_walk_us(tracer, op->points, traced->speed)});
}

/* A loaded session's opening has these two in place of the operations that are in progress. */
static void take_saved_route(struct lag_tracer *tracer, const struct change *row) {
    struct route_fields route;
    struct error error;
    if (codec_get(row->cells, tables[TABLE_ROUTES].fields, &tracer->scratch, &route, &error))
        pool_fail_with(tracer->pool, &error);
    if (!row->entity)
        return;
    struct traced_op *op = op_numbered(tracer, route.op);
    op->stamp_us = SOME_INT(route.start_us);
    op->speed = route.speed;
    add_role(tracer, op, row->entity,
             (struct role){.controller = NO_CONTROLLER,
                           .origin_us = route.start_us,
                           .span_us = time_to_walk_us(tracer, route.course.points, route.speed)});
}

static void take_inherited(struct lag_tracer *tracer, const struct inherited *inherited) {
    if (!inherited->actor)
        return;
    struct traced_op *op = op_numbered(tracer, inherited->op);
    if (!inherited->clip) {
        op->stamp_us = SOME_INT(inherited->sim_us);
        op->is_waiting = true;
    }
    add_role(tracer, op, inherited->actor,
             (struct role){.controller = inherited->clip ? inherited->controller : NO_CONTROLLER,
                           .origin_us = inherited->sim_us,
                           .span_us = INT64_MAX,
                           .has_played = inherited->playing});
}

/* ---- The renderer's records */

static void start_op(struct lag_tracer *tracer, struct traced_op *op) {
    const struct traced_op *target = map_get(&tracer->ops_by_id, (uint64_t)op->target);
    struct role *stopped = target ? find_role(target, NO_CONTROLLER) : NULL;
    if (stopped)
        stopped->span_us = fixed_min(stopped->span_us, op->after_us);
    end_wait(tracer, op, tracer->now_us);
}

static void end_op(struct lag_tracer *tracer, struct traced_op *op) {
    struct role *walker = op->is_walk ? find_role(op, NO_CONTROLLER) : NULL;
    if (!walker) {
        drop_op(tracer, op);
        return;
    }
    struct traced_op *last = walker->performer->last_walk;
    end_piece(tracer, walker, tracer->now_us);
    if (last && last != op)
        drop_op(tracer, last);
    walker->performer->last_walk = op;
}

static void take_timing(struct lag_tracer *tracer, const struct timing *timing) {
    struct traced_op *op = map_get(&tracer->ops_by_id, (uint64_t)timing->op);
    struct maybe_int at_us = timing->end_us.set ? timing->end_us : timing->start_us;
    tracer->now_us = fixed_max(tracer->now_us, at_us.value);
    if (op && timing->start_us.set)
        start_op(tracer, op);
    if (op && (timing->end_us.set || timing->withdrawn))
        end_op(tracer, op);
}

/* The cue has the rest of the way, and so tells how far the walker has got. That is rounded, so
 * the playhead's own course is preferred while the two agree. */
static int64_t walker_lag_us(struct lag_tracer *tracer, const struct traced_op *op,
                             const struct role *role, const struct cue *cue) {
    int64_t late_us = tracer->now_us - role->origin_us;
    int64_t slack_us = LAG_SLACK_MM * SECOND_US / op->speed;
    int64_t seen_us = late_us - role->span_us + time_to_walk_us(tracer, cue->points, op->speed);
    int64_t known_us = role->has_played ? lag_piece_at(&role->piece, tracer->now_us) : late_us;
    if (known_us <= seen_us + slack_us && known_us >= seen_us - slack_us)
        return known_us;
    return seen_us <= slack_us ? 0 : seen_us;
}

static void take_move(struct lag_tracer *tracer, const struct cue *cue) {
    struct traced_op *op = op_numbered(tracer, cue->op);
    struct role *role = find_role(op, NO_CONTROLLER);
    if (!role)
        role = add_role(tracer, op, cue->actor, (struct role){.controller = NO_CONTROLLER});
    op->is_walk = true;
    if (op->speed > 0)
        begin_piece(tracer, role, walker_lag_us(tracer, op, role, cue),
                    fixed_scale(fixed_clamp(cue->speed, 0, INT32_MAX), FIXED_ONE, op->speed));
    else if (op->stamp_us.set && cue->duration_us)
        begin_piece(tracer, role, tracer->now_us - role->origin_us - cue->offset_us,
                    cue->speed ? FIXED_ONE : 0);
    else
        begin_piece(tracer, role, LAG_UNKNOWN, 0);
}

static void take_clip(struct lag_tracer *tracer, const struct cue *cue) {
    struct traced_op *op = map_get(&tracer->ops_by_id, (uint64_t)cue->op);
    struct role *role = op ? find_role(op, cue->controller) : NULL;
    if (!role)
        return;
    if (cue->kind == CUE_CLIP_END) {
        end_piece(tracer, role, tracer->now_us);
        return;
    }
    /* It may have waited for the others of its sync group, once the clip before it had ended. */
    bool follows = role > op->roles.items && role[-1].track == role->track;
    if (!role->has_played)
        put_wait(tracer, role, role->origin_us,
                 fixed_max(role->origin_us, follows ? role[-1].ended_us : 0), tracer->now_us);
    role->idles |= cue->loop;
    begin_piece(tracer, role, tracer->now_us - role->origin_us - cue->offset_us, cue->rate);
    /* After its span, a clip plays on only because nothing replaces it. */
    int64_t left_us =
        role->span_us == INT64_MAX ? 0 : fixed_min(role->span_us - cue->offset_us, LONGEST_US);
    if (left_us < 0)
        role->piece.to_us = -1;
    else if (role->span_us != INT64_MAX && role->piece.rate)
        role->piece.to_us = tracer->now_us + fixed_scale(left_us, FIXED_ONE, role->piece.rate);
}

static void take_cue(struct lag_tracer *tracer, const struct cue *cue) {
    tracer->now_us = fixed_max(tracer->now_us, cue->at_us);
    if (cue->kind == CUE_MOVE && cue->actor)
        take_move(tracer, cue);
    else if (cue->kind == CUE_CLIP || cue->kind == CUE_CLIP_END)
        take_clip(tracer, cue);
}

static bool tells_of_lag(const struct lag_tracer *tracer, const struct record *record) {
    if (record->kind == RECORD_RECAP)
        return tracer->scenes == 1;
    if (record->kind == RECORD_SAVED)
        return !tracer->scenes && state_replica_peek_table(record) == TABLE_ROUTES;
    return record->kind == RECORD_OP || record->kind == RECORD_TIMING ||
           record->kind == RECORD_CUE || record->kind == RECORD_INHERITED;
}

void lag_tracer_take(struct lag_tracer *tracer, const struct log_batch *batch) {
    tracer->scratch.pool = tracer->pool;
    for (size_t i = 0; i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        union record_value value;
        struct error error;
        tracer->scenes += record->kind == RECORD_SCENE;
        if (!tells_of_lag(tracer, record))
            continue;
        arena_reset(&tracer->scratch);
        if (record_get(record, &tracer->scratch, &value, &error))
            pool_fail_with(tracer->pool, &error);
        if (record->kind == RECORD_OP)
            take_op(tracer, &value.op);
        else if (record->kind == RECORD_TIMING)
            take_timing(tracer, &value.timing);
        else if (record->kind == RECORD_SAVED)
            take_saved_route(tracer, &value.change);
        else if (record->kind == RECORD_INHERITED)
            take_inherited(tracer, &value.inherited);
        else
            take_cue(tracer, &value.cue);
    }
}

void lag_tracer_finish(struct lag_tracer *tracer) {
    LIST_EACH (op, &tracer->ops, struct traced_op, in_tracer) {
        end_wait(tracer, op, tracer->now_us);
        for (size_t i = 0; i < op->roles.count; i++)
            end_piece(tracer, &op->roles.items[i], INT64_MAX);
    }
}
