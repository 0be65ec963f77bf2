/* One pass over the log, for what SQL lacks: the world as shown, from the cues, and as decided,
 * from the journal. Of what comes before the page's span, only the latest is kept. */
#include "apps/viewer/page_work.h"
#include "base/fixed.h"
#include "base/text.h"
#include "state/tracker.h"

struct pass {
    struct page_work *work;
    struct tracker tracker;
    int64_t tick_us; /* the start of the tick that is being read */
    int64_t keyframes, scenes;
};

static void add_pose(struct page_work *work, struct page_entity *entity, enum page_side side,
                     int64_t at_us) {
    struct page_pose *poses = entity->poses[side].items;
    size_t *count = &entity->poses[side].count;
    if (at_us > work->to_us)
        return;
    if (*count && (at_us <= work->from_us || at_us <= poses[*count - 1].at_us))
        at_us = fixed_max(at_us, poses[--*count].at_us);
    entity->now[side].at_us = at_us;
    VEC_PUSH(&work->pool, &entity->poses[side], entity->now[side]);
}

static void set_course(struct page_work *work, struct page_pose *pose, const struct course *course,
                       int64_t start_us) {
    pose->path = page_path(work, course->points);
    pose->start_us = start_us;
    pose->duration_us = pose->path ? course_duration_us(course) : 0;
    pose->arc_mm = course->arc_mm;
    pose->steady = course->steady;
}

static void add_var(struct page_work *work, struct page_entity *entity, enum page_side side,
                    struct page_var change) {
    if (change.at_us > work->to_us || !entity->kept)
        return;
    struct page_var *vars = entity->vars[side].items;
    size_t *count = &entity->vars[side].count;
    for (size_t i = *count; change.at_us <= work->from_us && i-- > 0;)
        if (!change.var.name || text_equal(vars[i].var.name, change.var.name))
            vars[i] = vars[--*count];
    if (!change.var.name && !*count)
        return;
    change.var.name = pool_copy_text(&work->pool, change.var.name);
    change.var.value.text = pool_copy_text(&work->pool, change.var.value.text);
    change.var.trend.levels = (struct ints){0};
    VEC_PUSH(&work->pool, &entity->vars[side], change);
}

static void add_door(struct page_work *work, enum page_side side, struct page_door door) {
    door.name = pool_copy_text(&work->pool, door.name);
    if (door.name && door.at_us <= work->to_us)
        VEC_PUSH(&work->pool, &work->doors[side], door);
}

static void take_cue(struct pass *pass, const struct cue *cue) {
    struct page_work *work = pass->work;
    if (cue->kind == CUE_DOOR)
        add_door(work, PAGE_SHOWN,
                 (struct page_door){cue->at_us, cue->door, cue->open.value != 0,
                                    cue->locked.value != 0});
    if (cue->event && map_get(&work->ops_by_id, (uint64_t)cue->op))
        VEC_PUSH(&work->pool, &work->events,
                 (struct page_event){cue->op, cue->at_us, pool_copy_text(&work->pool, cue->actor),
                                     pool_copy_text(&work->pool, cue->event)});
    const struct tracked *tracked = tracker_obey(&pass->tracker, cue);
    if (!tracked)
        return;
    struct page_entity *entity = page_entity(work, tracked->name);
    bool comes_or_goes = cue->kind == CUE_SPAWN || cue->kind == CUE_REMOVE;
    if (comes_or_goes)
        add_var(work, entity, PAGE_SHOWN, (struct page_var){.at_us = cue->at_us});
    for (size_t i = 0; i < cue->vars.count; i++)
        add_var(work, entity, PAGE_SHOWN, (struct page_var){cue->at_us, cue->vars.items[i]});
    if (!comes_or_goes && !cue->points.count && !cue->at.set && !cue->facing.set && !cue->parent)
        return;
    struct page_pose *pose = &entity->now[PAGE_SHOWN];
    *pose = (struct page_pose){.exists = tracked->exists,
                               .paused = tracked->paused_us.set,
                               .at = tracked->at,
                               .facing = tracked->facing,
                               .parent = page_entity(work, tracked->parent)};
    set_course(work, pose, &tracked->course,
               pose->paused ? tracked->paused_us.value : tracked->start_us);
    add_pose(work, entity, PAGE_SHOWN, cue->at_us);
}

/* Leaves the fields alone, and returns false, if the row has gone. */
static bool read_row(struct page_work *work, const struct change *change, void *fields) {
    const struct state_replica_row *row = state_replica_find(
        work->replica, (struct state_replica_key){change->table, change->entity, change->name,
                                                  change->id, change->index});
    if (row)
        page_must(work, state_replica_decode(row, &work->scratch, fields, &work->error));
    return row != NULL;
}

static void follow_entity(struct pass *pass, const struct change *change) {
    struct page_work *work = pass->work;
    struct page_entity *entity = page_entity(work, change->entity);
    struct page_pose *pose = &entity->now[PAGE_DECIDED];
    struct entity_fields fields = {.at = pose->at, .unborn = true};
    read_row(work, change, &fields);
    struct page_entity *parent = page_entity(work, fields.parent);
    if (!entity->kind && fields.like) {
        const struct cast_member *member = map_get_text(&work->content->members, fields.like);
        entity->kind = member ? member->kind : map_get_text(&work->content->kinds, fields.like);
    }
    if (pose->exists != fields.unborn && !point_distance_squared(pose->at, fields.at) &&
        pose->facing == fields.facing && pose->parent == parent)
        return;
    pose->exists = !fields.unborn;
    pose->at = fields.at;
    pose->facing = fields.facing;
    pose->parent = parent;
    add_pose(work, entity, PAGE_DECIDED, pass->tick_us);
}

static void follow_route(struct pass *pass, const struct change *change) {
    struct page_work *work = pass->work;
    struct page_entity *entity = page_entity(work, change->entity);
    struct route_fields fields = {0};
    struct course course = {0};
    if (read_row(work, change, &fields))
        course = route_course(
            &fields, arena_alloc(&work->scratch, fields.course.points.count, sizeof(int64_t)));
    set_course(work, &entity->now[PAGE_DECIDED], &course, fields.start_us);
    add_pose(work, entity, PAGE_DECIDED, pass->tick_us);
}

static void follow_var(struct pass *pass, const struct change *change) {
    struct var_fields fields = {0};
    read_row(pass->work, change, &fields);
    add_var(pass->work, page_entity(pass->work, change->entity), PAGE_DECIDED,
            (struct page_var){pass->tick_us, {change->name, fields.value, fields.trend}});
}

static void follow_door(struct pass *pass, const struct change *change) {
    struct door_fields fields = {0};
    read_row(pass->work, change, &fields);
    add_door(pass->work, PAGE_DECIDED,
             (struct page_door){pass->tick_us, change->entity, fields.open, fields.locked});
}

static void (*const followers[TABLE_COUNT])(struct pass *, const struct change *) = {
    [TABLE_ENTITIES] = follow_entity,
    [TABLE_ROUTES] = follow_route,
    [TABLE_VARS] = follow_var,
    [TABLE_DOORS] = follow_door,
};

static void take_change(struct pass *pass, const struct record *record,
                        const struct change *change) {
    struct page_work *work = pass->work;
    if (change->table < 0 || change->table >= TABLE_COUNT || !followers[change->table] ||
        !change->entity)
        return;
    page_must(work, state_replica_apply(work->replica, record, NULL, &work->error));
    followers[change->table](pass, change);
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

static void take_op(struct page_work *work, const struct record *record, const struct op *op) {
    struct page_op *target = map_get(&work->ops_by_id, (uint64_t)op->target);
    if (op->kind == OP_STOP && target && target->seen)
        target->end_us = fixed_clamp(op->stamp_us, target->op.stamp_us, target->end_us);
    if (op->kind == OP_DEMOLISH && op->stamp_us <= work->to_us) {
        struct op *copy = arena_alloc(&work->kept, 1, sizeof *copy);
        *copy = (struct op){.stamp_us = op->stamp_us, .at = op->at, .radius_mm = op->radius_mm};
        VEC_PUSH(&work->pool, &work->demolitions, copy);
    }
    struct page_op *kept = map_get(&work->ops_by_id, (uint64_t)op->id);
    if (!kept || kept->seen)
        return;
    page_must(work, record_get(record, &work->kept, &kept->op, &work->error));
    kept->seen = true;
    kept->path = page_path(work, op->points);
    kept->end_us = op->stamp_us + fixed_max(decided_span_us(op), 0);
    kept->op.points = (struct points){0};
}

static void take_hearing(struct page_work *work, const struct hearing_answer *answer) {
    struct page_op *noise = map_get(&work->ops_by_id, (uint64_t)answer->op);
    if (noise && answer->listener)
        VEC_PUSH(&work->pool, &noise->listeners,
                 (struct page_listener){page_entity(work, answer->listener), answer->heard,
                                        answer->path_mm});
}

/* Later keyframes and scenes say nothing that the changes and cues have not. */
static void take_record(struct pass *pass, const struct record *record) {
    struct page_work *work = pass->work;
    pass->keyframes += record->kind == RECORD_KEYFRAME;
    pass->scenes += record->kind == RECORD_SCENE;
    bool cue = record->kind == RECORD_CUE || (record->kind == RECORD_RECAP && pass->scenes == 1);
    bool change =
        record->kind == RECORD_CHANGE || (record->kind == RECORD_SAVED && pass->keyframes == 1);
    if (!cue && !change && record->kind != RECORD_OP && record->kind != RECORD_HEARING)
        return;
    union record_value value;
    arena_reset(&work->scratch);
    page_must(work, record_get(record, &work->scratch, &value, &work->error));
    if (cue)
        take_cue(pass, &value.cue);
    else if (change)
        take_change(pass, record, &value.change);
    else if (record->kind == RECORD_OP)
        take_op(work, record, &value.op);
    else
        take_hearing(work, &value.hearing_answer);
}

void page_read_log(struct page_work *work) {
    /* The renderer's records may come this long after their moment. */
    const int64_t grace_us = 10 * SECOND_US;
    struct log_reader *reader = work->def->reader;
    struct pass pass = {.work = work, .tracker.pool = &work->pool};
    struct log_batch batch = {0};
    page_must(work,
              state_replica_create(log_reader_preamble(reader), &work->replica, &work->error));
    page_must(work, log_reader_rewind(reader, &work->error));
    while (!batch.end && pass.tick_us <= work->to_us + grace_us) {
        enum status status = log_reader_next(reader, &batch, &work->error);
        if (status == STATUS_DAMAGED && !work->known_short) {
            work->damage = work->error;
            page_notice(work, "The recording is damaged: %s", work->damage.message);
        }
        if (status == STATUS_DAMAGED)
            return;
        page_must(work, status);
        if (!batch.end)
            pass.tick_us = tick_start_us(batch.mark.tick, work->tick_rate);
        for (size_t i = 0; i < batch.records.count; i++)
            take_record(&pass, &batch.records.items[i]);
    }
}
