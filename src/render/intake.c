/* Checks and sets up an incoming operation. One from a recording may hold anything, so every index
 * and size that the renderer will use is checked here, once. */
#include "render/job.h"
#include "render/shown_entity.h"

#include <inttypes.h>

enum { COUNT_LIMIT = 1 << WAKEUP_INDEX_BITS };

static bool is_time(int64_t value) {
    return is_within(value, 0, TIME_LIMIT_US);
}

static bool controller_is_valid(const struct op *op, size_t index) {
    const struct controller *clip = &op->controllers.items[index];
    int64_t last_track = index ? clip[-1].track : -1;
    for (size_t i = 0; i < clip->branches_us.count; i++)
        if (!is_within(clip->branches_us.items[i], i ? clip->branches_us.items[i - 1] : 1,
                       clip->length_us))
            return false;
    return clip->actor && is_within(clip->track, fixed_max(last_track, 0), last_track + 1) &&
           is_within(clip->mask, 0, MASK_WHOLE) && is_time(clip->start_us) &&
           is_time(clip->for_us) && is_time(clip->length_us) &&
           is_within(clip->blend_out_us, 0, clip->length_us - 1) &&
           is_within(clip->sync, 0, (int64_t)op->controllers.count) &&
           is_within(clip->max_rate, 0, RATE_LIMIT) && (clip->moves.count | 2) == 2;
}

static bool lists_are_valid(const struct op *op) {
    bool valid = op->controllers.count < COUNT_LIMIT && op->events.count < COUNT_LIMIT;
    int64_t sources = op->kind == OP_ARB ? (int64_t)op->controllers.count
                                         : op->kind == OP_MOVE || op->kind == OP_ROUTE;
    for (size_t i = 0; i < op->controllers.count; i++)
        valid &= controller_is_valid(op, i);
    for (size_t i = 0; i < op->events.count; i++) {
        const struct event *event = &op->events.items[i];
        valid &= is_within(event->controller, 0, sources - 1) && is_time(event->at_us) &&
                 is_within(event->slot, 0, COUNT_LIMIT - 1);
    }
    for (size_t i = 0; i < op->channels.count; i++) {
        const struct channel *channel = &op->channels.items[i];
        valid &= is_within(channel->mask, 1, MASK_WHOLE) && is_within(channel->op, 0, ID_LIMIT) &&
                 is_within(channel->slot, 0, COUNT_LIMIT - 1);
    }
    for (size_t i = 0; i < op->endings.count; i++)
        valid &= is_time(op->endings.items[i].clip_us.value);
    for (size_t i = 0; i < op->vars.count; i++)
        valid &= op->vars.items[i].name != NULL;
    for (size_t i = 0; i < op->restores.count; i++) {
        const struct op *restore = &op->restores.items[i];
        valid &= restore->actor && lists_are_valid(restore) &&
                 (restore->kind != OP_VARS || restore->vars.count == 1);
    }
    return valid;
}

bool route_is_valid(const struct op *op) {
    return op->points.count >= 2 && !op->arc_mm && is_within(op->speed, 1, POINT_LIMIT_MM) &&
           points_length(op->points) / op->speed < TIME_LIMIT_US / SECOND_US;
}

bool move_is_valid(const struct op *op) {
    return op->points.count == 2 && fixed_abs(op->arc_mm) <= POINT_LIMIT_MM;
}

bool arb_is_valid(const struct op *op) {
    return op->controllers.count > 0;
}

bool spawn_is_valid(const struct op *op) {
    return op->like != NULL;
}

bool demolish_is_valid(const struct op *op) {
    return op->at.set && is_within(op->radius_mm, 0, POINT_LIMIT_MM);
}

bool tune_is_valid(const struct op *op) {
    return is_within(op->tuning.min_mm.value, 0, POINT_LIMIT_MM) &&
           is_within(op->tuning.max_mm.value, 0, POINT_LIMIT_MM) &&
           is_within(op->tuning.volume.value, 0, VOLUME_LIMIT);
}

static bool has_what_its_kind_needs(const struct op *op) {
    job_check_fn *check = job_kinds[op->kind].check;
    return op->kind != OP_NONE && (op->actor || !op_has(op, OP_NEEDS_ACTOR)) &&
           !(op->early && job_kinds[op->kind].prepare) && (!check || check(op));
}

void intake_check(struct render *render, const struct op *op) {
    if (!is_within(op->id, 1, ID_LIMIT) || map_get(&render->jobs, (uint64_t)op->id) ||
        !is_time(op->stamp_us) || !is_time(op->duration_us) ||
        !is_within(op->mask, 0, MASK_WHOLE) || !lists_are_valid(op) || !has_what_its_kind_needs(op))
        pool_fail(&render->pool, STATUS_DAMAGED, "operation %" PRId64 " cannot be performed",
                  op->id);
}

static void add_part(struct render *render, struct job *job, const char *actor, int64_t mask) {
    job->parts[job->part_count++] = (struct job_part){
        .job = job, .entity = shown_entity_named(render, actor), .mask = mask ? mask : MASK_WHOLE};
}

/* Returns the mask with which the operation queues on its actor, or 0 if it does not. */
static int64_t actors_mask(const struct op *op) {
    for (size_t i = 0; op->actor && i < op->channels.count; i++)
        if (text_equal(op->channels.items[i].entity, op->actor))
            return op->channels.items[i].mask;
    return 0;
}

void intake_lay_out(struct render *render, struct job *job) {
    const struct op *op = &job->op;
    job->channels = JOB_NEW(job, struct queue_channel, op->channels.count);
    job->holds = JOB_NEW(job, struct queue_entry *, op->channels.count);
    for (size_t i = 0; i < op->channels.count; i++) {
        const struct channel *channel = &op->channels.items[i];
        job->channels[i].mask = (uint32_t)channel->mask;
        job->channels[i].id = channel->entity ? shown_entity_named(render, channel->entity)->id
                                              : fresh_channel_id(channel->op, channel->slot);
    }
    const struct controller *clips = op->controllers.items;
    size_t tracks = op->kind == OP_ARB ? (size_t)clips[op->controllers.count - 1].track + 1 : 0;
    job->parts = JOB_NEW(job, struct job_part, tracks ? tracks : 1);
    for (size_t i = 0; tracks && i < op->controllers.count; i++)
        if ((size_t)clips[i].track == job->part_count)
            add_part(render, job, clips[i].actor, clips[i].mask);
    if (op->kind == OP_ROUTE || op->kind == OP_MOVE)
        add_part(render, job, op->actor, op->mask);
    else if (!tracks && actors_mask(op))
        add_part(render, job, op->actor, op->kind == OP_PLACE ? op->mask : actors_mask(op));
}
