/* One pass over the log, for what SQL lacks. Cues go into one world state and the journal's changes
 * into another, and the page keeps the history of each. Of all that comes before the page's span,
 * only the latest value is kept. */
#include "apps/viewer/page_work.h"
#include "log/state_replica.h"

/* A world state, and the observer that adds its changes to one side of the page. */
struct side_history {
    struct page_work *work;
    enum page_side side;
    int64_t at_us; /* of the cue that is being applied, or the start of the change's tick */
    struct world_state state;
    struct world_state_observer observer;
};

static bool same_pose(const struct page_pose *a, const struct page_pose *b) {
    return a->exists == b->exists && point_equal(a->at, b->at) && a->facing == b->facing &&
           a->parent == b->parent && a->path == b->path && a->start_us == b->start_us &&
           a->duration_us == b->duration_us && a->arc_mm == b->arc_mm && a->steady == b->steady;
}

static void add_pose(void *context, const struct entity_state *state) {
    const struct side_history *history = context;
    struct page_work *work = history->work;
    enum page_side side = history->side;
    struct page_entity *entity = page_entity(work, state->name);
    if (!entity->like)
        entity->like = pool_copy_text(&work->pool, state->fields.like);
    const struct entity_motion *motion = &state->motion;
    struct page_pose pose = {.at_us = history->at_us,
                             .exists = state->exists,
                             .steady = motion->course.steady,
                             .paused = motion->paused_us.set,
                             .at = state->exists ? state->fields.at : entity->now[side].at,
                             .facing = state->fields.facing,
                             .parent = page_entity(work, state->fields.parent),
                             .path = page_path(work, motion->course.points),
                             .start_us =
                                 motion->paused_us.set ? motion->paused_us.value : motion->start_us,
                             .duration_us = course_duration_us(&motion->course),
                             .arc_mm = motion->course.arc_mm};
    /* Most changes to an entity's row are to fields that the page does not show. */
    if (side == PAGE_DECIDED && same_pose(&pose, &entity->now[side]))
        return;
    entity->now[side] = pose;
    if (pose.at_us > work->to_us)
        return;
    struct page_pose *poses = entity->poses[side].items;
    size_t *count = &entity->poses[side].count;
    if (*count && (pose.at_us <= work->from_us || pose.at_us <= poses[*count - 1].at_us))
        pose.at_us = fixed_max(pose.at_us, poses[--*count].at_us);
    VEC_PUSH(&work->pool, &entity->poses[side], pose);
}

static void add_var(void *context, const struct entity_state *state, const struct var *var) {
    const struct side_history *history = context;
    struct page_work *work = history->work;
    struct page_entity *entity = page_entity(work, state->name);
    struct page_var change = {history->at_us, *var};
    if (change.at_us > work->to_us || !entity->kept)
        return;
    struct page_var *vars = entity->vars[history->side].items;
    size_t *count = &entity->vars[history->side].count;
    for (size_t i = *count; change.at_us <= work->from_us && i-- > 0;)
        if (!var->name || text_equal(vars[i].var.name, var->name))
            vars[i] = vars[--*count];
    if (!var->name && !*count)
        return;
    change.var.name = pool_copy_text(&work->pool, var->name);
    type_copy(&work->pool, &type_value, &change.var.value, &var->value);
    change.var.trend.levels = (struct ints){0};
    VEC_PUSH(&work->pool, &entity->vars[history->side], change);
}

static void add_door(void *context, const struct door_sample *door) {
    const struct side_history *history = context;
    struct page_work *work = history->work;
    if (history->at_us <= work->to_us)
        VEC_PUSH(&work->pool, &work->doors[history->side],
                 (struct page_door){history->at_us, *door});
}

static void add_demolition(struct page_work *work, enum page_side side,
                           struct page_demolition demolition) {
    if (demolition.at_us <= work->to_us)
        VEC_PUSH(&work->pool, &work->demolitions[side], demolition);
}

static void add_shown_demolition(void *context, const struct cue *cue) {
    const struct side_history *history = context;
    add_demolition(history->work, PAGE_SHOWN,
                   (struct page_demolition){cue->at_us, cue->at.value, cue->radius_mm});
}

static void take_cue(struct side_history *shown, const struct cue *cue) {
    struct page_work *work = shown->work;
    if (cue->event && map_get(&work->ops_by_id, (uint64_t)cue->op))
        VEC_PUSH(&work->pool, &work->events,
                 (struct page_event){cue->op, cue->at_us, pool_copy_text(&work->pool, cue->actor),
                                     pool_copy_text(&work->pool, cue->event)});
    shown->at_us = cue->at_us;
    world_state_apply_cue(&shown->state, cue);
}

static int64_t decided_span_us(const struct op *op) {
    int64_t span_us = op->kind == OP_MOVE ? op->duration_us : 0;
    if (op->kind == OP_ROUTE && op->speed > 0)
        return fixed_scale(points_length(op->points), SECOND_US, op->speed);
    for (size_t i = 0; i < op->controllers.count; i++) {
        const struct controller *controller = &op->controllers.items[i];
        if (!controller->skippable)
            span_us = fixed_max(span_us, controller->start_us + controller_span_us(controller));
    }
    return span_us;
}

/* A loaded session has no operation for the demolitions that it starts with. */
static void take_inherited_row(struct page_work *work, const struct record *record) {
    struct change change;
    struct demolition_fields fields;
    if (state_replica_peek_table(record) != TABLE_DEMOLITIONS)
        return;
    page_must(work, record_get(record, &work->scratch, &change, &work->error));
    page_must(work, codec_get(change.cells, tables[TABLE_DEMOLITIONS].fields, &work->scratch,
                              &fields, &work->error));
    add_demolition(work, PAGE_DECIDED, (struct page_demolition){0, fields.at, fields.radius_mm});
}

static void take_op(struct page_work *work, const struct record *record, const struct op *op,
                    int64_t tick_us) {
    struct page_op *target = map_get(&work->ops_by_id, (uint64_t)op->target);
    if (op->kind == OP_STOP && target && target->seen)
        target->end_us = fixed_clamp(op->stamp_us, target->op.stamp_us, target->end_us);
    /* The operation has the exact time, which the journal's row lacks. */
    if (op->kind == OP_DEMOLISH)
        add_demolition(work, PAGE_DECIDED,
                       (struct page_demolition){op->stamp_us, op->at.value, op->radius_mm});
    struct page_op *kept = map_get(&work->ops_by_id, (uint64_t)op->id);
    if (!kept || kept->seen)
        return;
    page_must(work, record_get(record, &work->kept, &kept->op, &work->error));
    kept->seen = true;
    kept->period = page_period_at(work, tick_us);
    kept->path = page_path(work, op->points);
    kept->end_us = op->stamp_us + fixed_max(decided_span_us(op), 0);
    kept->op.points = (struct points){0};
}

static void take_hearing(struct page_work *work, const struct hearing_answer *answer) {
    struct page_op *noise = map_get(&work->ops_by_id, (uint64_t)answer->op);
    if (noise && answer->listener)
        VEC_PUSH(&work->pool, &noise->listeners,
                 (struct page_listener){page_entity(work, answer->listener), answer->heard,
                                        answer->path_mm, NULL});
}

static void take_record(struct page_work *work, struct side_history sides[PAGE_SIDES],
                        const struct record *record, uint64_t kind) {
    if (kind == RECORD_CHANGE)
        world_state_apply_change(&sides[PAGE_DECIDED].state, record);
    if (record->kind == RECORD_SAVED && sides[PAGE_DECIDED].at_us < work->start.at_us)
        take_inherited_row(work, record);
    if (kind != RECORD_CUE && kind != RECORD_OP && kind != RECORD_HEARING)
        return;
    union record_value value;
    arena_reset(&work->scratch);
    page_must(work, record_get(record, &work->scratch, &value, &work->error));
    if (kind == RECORD_CUE)
        take_cue(&sides[PAGE_SHOWN], &value.cue);
    else if (kind == RECORD_OP)
        take_op(work, record, &value.op, sides[PAGE_DECIDED].at_us);
    else
        take_hearing(work, &value.hearing_answer);
}

void page_read_log(struct page_work *work) {
    /* The renderer's records may come this long after their moment. */
    const int64_t grace_us = 10 * SECOND_US;
    struct log_reader *reader = work->def->reader;
    struct side_history sides[PAGE_SIDES];
    for (enum page_side side = 0; side < PAGE_SIDES; side++)
        sides[side] = (struct side_history){
            .work = work,
            .side = side,
            .state = {.pool = &work->pool, .observer = &sides[side].observer},
            .observer = {add_pose, add_var, add_door, add_shown_demolition, &sides[side]}};
    struct record_filter filter = {0};
    struct log_batch batch = {0};
    page_must(work, log_reader_rewind(reader, &work->error));
    while (!batch.end && sides[PAGE_DECIDED].at_us <= work->to_us + grace_us) {
        enum status status = log_reader_next(reader, &batch, &work->error);
        if (status == STATUS_DAMAGED && !work->known_short) {
            work->damage = work->error;
            page_notice(work, "The recording is damaged: %s", work->damage.message);
        }
        if (status == STATUS_DAMAGED)
            return;
        page_must(work, status);
        if (!batch.end)
            sides[PAGE_DECIDED].at_us = tick_start_us(batch.mark.tick, work->tick_rate);
        for (size_t i = 0; i < batch.records.count; i++)
            take_record(work, sides, &batch.records.items[i],
                        record_filter_next(&filter, batch.records.items[i].kind));
    }
}
