/* The sheets of what page_log.c has read: poses, variables, doors, demolitions and events. */
#include "apps/viewer/page_work.h"

/* Adds the carriers of the page's entities, without which a carried entity cannot be placed. */
static void keep_carriers(struct page_work *work) {
    for (bool more = work->def->entity_count > 0; more;) {
        more = false;
        for (size_t i = 0; i < work->entities.count * PAGE_SIDES; i++) {
            const struct page_entity *entity = work->entities.items[i / PAGE_SIDES];
            for (size_t k = 0; entity->kept && k < entity->poses[i % PAGE_SIDES].count; k++) {
                struct page_entity *parent = entity->poses[i % PAGE_SIDES].items[k].parent;
                if (parent && !parent->kept)
                    more = parent->kept = true;
            }
        }
    }
}

static bool is_listed(const struct page_entity *entity) {
    return entity->kept && (entity->poses[PAGE_SHOWN].count || entity->poses[PAGE_DECIDED].count);
}

static void put_entities(struct page_work *work) {
    SHEET_BEGIN(work, "entities", "name", "actor", "footprint", "parts", "shown", "decided",
                "shown_vars", "decided_vars");
    for (size_t i = 0; i < work->entities.count; i++) {
        const struct page_entity *entity = work->entities.items[i];
        if (!is_listed(entity))
            continue;
        sheet_text(work, entity->name);
        sheet_int(work, entity->actor);
        struct writer *footprint = sheet_cell(work);
        writer_begin_array(footprint, NULL);
        for (size_t k = 0; k < entity->footprint.count; k++)
            writer_point(footprint, NULL, entity->footprint.items[k]);
        writer_end_array(footprint);
        struct writer *parts = sheet_cell(work);
        writer_begin_array(parts, NULL);
        for (size_t k = 0; k < entity->parts.count; k++)
            writer_text(parts, NULL, entity->parts.items[k].name);
        writer_end_array(parts);
        for (size_t side = 0; side < PAGE_SIDES; side++)
            sheet_int(work, (int64_t)entity->poses[side].count);
        for (size_t side = 0; side < PAGE_SIDES; side++)
            sheet_int(work, (int64_t)entity->vars[side].count);
    }
    sheet_end(work);
}

static void put_pose(struct page_work *work, const struct page_pose *pose) {
    /* A path gives the position, so zeroes here keep the page small. */
    struct point at = pose->path ? (struct point){0} : pose->at;
    sheet_int(work, pose->at_us);
    sheet_int(work, pose->exists + 2 * pose->steady + 4 * (pose->path && pose->paused));
    sheet_int(work, at.x);
    sheet_int(work, at.y);
    sheet_int(work, at.z);
    bool turns = pose->path && !pose->steady && pose->path->points.count > 1 &&
                 point_heading(pose->path->points.items[0], pose->path->points.items[1], -1) >= 0;
    sheet_int(work, turns ? 0 : pose->facing);
    sheet_text(work, pose->parent ? pose->parent->name : NULL);
    sheet_path(work, pose->path);
    sheet_int(work, !pose->path ? 0 : pose->paused ? pose->start_us : pose->at_us - pose->start_us);
    sheet_int(work, pose->duration_us);
    sheet_int(work, pose->arc_mm);
}

static void put_var(struct page_work *work, const struct page_var *change) {
    const struct var *var = &change->var;
    sheet_int(work, change->at_us);
    sheet_text(work, var->name);
    if (var->value.kind == VALUE_NONE)
        sheet_text(work, NULL);
    else
        writer_value(sheet_cell(work), NULL, &type_value, &var->value);
    sheet_int(work, var->trend.rate.value);
    sheet_int(work, var->trend.rate.value ? change->at_us - var->trend.since_us : 0);
    sheet_int(work, var->trend.carry);
    sheet_maybe(work, var->trend.min);
    sheet_maybe(work, var->trend.max);
}

/* Each entity's rows lie together, in the order of `entities`. */
static void put_side(struct page_work *work, enum page_side side) {
    SHEET_BEGIN(work, side == PAGE_SHOWN ? "shown" : "decided", "+at", "flags", "x", "y", "z",
                "facing", "parent", "+path", "along", "lasts", "arc");
    for (size_t i = 0; i < work->entities.count; i++) {
        const struct page_entity *entity = work->entities.items[i];
        for (size_t k = 0; is_listed(entity) && k < entity->poses[side].count; k++)
            put_pose(work, &entity->poses[side].items[k]);
    }
    sheet_end(work);
    SHEET_BEGIN(work, side == PAGE_SHOWN ? "shown_vars" : "decided_vars", "+at", "name", "value",
                "rate", "age", "carry", "min", "max");
    for (size_t i = 0; i < work->entities.count; i++) {
        const struct page_entity *entity = work->entities.items[i];
        for (size_t k = 0; is_listed(entity) && k < entity->vars[side].count; k++)
            put_var(work, &entity->vars[side].items[k]);
    }
    sheet_end(work);
}

static void put_door(struct page_work *work, struct page_door change) {
    sheet_int(work, change.at_us);
    sheet_text(work, change.door.name);
    sheet_int(work, change.door.fields.open);
    sheet_int(work, change.door.fields.locked);
}

static void put_scenery(struct page_work *work) {
    SHEET_BEGIN(work, "doors", "+at", "name", "open", "locked");
    for (size_t i = 0; i < work->first_doors.count; i++)
        put_door(work, (struct page_door){0, work->first_doors.items[i]});
    for (size_t i = 0; i < work->doors[PAGE_SHOWN].count; i++)
        put_door(work, work->doors[PAGE_SHOWN].items[i]);
    sheet_end(work);
    SHEET_BEGIN(work, "demolitions", "at", "point", "radius");
    for (size_t i = 0; i < work->demolitions[PAGE_SHOWN].count; i++) {
        const struct page_demolition *demolition = &work->demolitions[PAGE_SHOWN].items[i];
        sheet_int(work, demolition->at_us);
        sheet_position(work, demolition->at);
        sheet_int(work, demolition->radius_mm);
    }
    sheet_end(work);
}

/* These sheets match `ops` and `clips` row for row. */
static void put_payloads(struct page_work *work) {
    SHEET_BEGIN(work, "payloads", "lasts", "line", "+path", "detail");
    for (size_t i = 0; i < work->ops.count; i++) {
        const struct page_op *op = work->ops.items[i];
        sheet_int(work, op->end_us - op->op.stamp_us);
        sheet_int(work, page_line_id(op->period, op->op.line));
        sheet_path(work, op->path);
        work->text.size = 0;
        json_put_from(&work->text, &type_op, &op->op, OP_FIRST_PAYLOAD_KEY);
        sheet_text(work, bytes_text(&work->text));
    }
    sheet_end(work);
    SHEET_BEGIN(work, "controllers", "lasts", "sync");
    for (size_t i = 0; i < work->ops.count; i++) {
        const struct op *op = &work->ops.items[i]->op;
        for (size_t k = 0; k < op->controllers.count; k++) {
            sheet_int(work, controller_span_us(&op->controllers.items[k]));
            sheet_int(work, op->controllers.items[k].sync);
        }
    }
    sheet_end(work);
}

static void put_events(struct page_work *work) {
    SHEET_BEGIN(work, "events", "+op", "controller", "name", "offset", "slot");
    for (size_t i = 0; i < work->ops.count; i++) {
        const struct op *op = &work->ops.items[i]->op;
        for (size_t k = 0; op->controllers.count && k < op->events.count; k++) {
            const struct event *event = &op->events.items[k];
            sheet_int(work, op->id);
            sheet_int(work, event->controller);
            sheet_text(work, event->name);
            sheet_int(work, event->at_us);
            sheet_int(work, event->slot);
        }
    }
    sheet_end(work);
    SHEET_BEGIN(work, "fired", "+op", "+at", "actor", "name");
    for (size_t i = 0; i < work->events.count; i++) {
        const struct page_event *event = &work->events.items[i];
        sheet_int(work, event->op);
        sheet_int(work, event->at_us);
        sheet_text(work, event->actor);
        sheet_text(work, event->name);
    }
    sheet_end(work);
}

void page_put_history(struct page_work *work) {
    keep_carriers(work);
    put_entities(work);
    put_side(work, PAGE_DECIDED);
    put_side(work, PAGE_SHOWN);
    put_scenery(work);
    put_payloads(work);
    put_events(work);
}
