/* Tracing a trial's interactions and operations back to the inputs that asked for them. */
#include "apps/shrink/effects.h"

#include "apps/testing/workers.h"
#include "state/world_state.h"

#include <string.h>

struct tracer {
    struct search *search;
    struct effect *effects;
    struct log_reader *reader;
    size_t next_input;
    int64_t now_us;
    VEC(struct effect *) tick_inputs; /* NULL for one that is not the trial's */
    struct map asked;                 /* an interaction that an input asked for -> its effect */
    struct map by_interaction, by_op; /* those too, and all that they led to */
    struct map last_steers;           /* by actor's name */
    VEC(const char *) steered;
    struct world_state world;
    struct record_filter filter;
    struct arena scratch;
    struct pool pool;
};

static void end_steer(struct tracer *tracer, const char *actor) {
    struct effect *last = map_get_text(&tracer->last_steers, actor);
    last->to = last->from;
    last->until_us = tracer->now_us;
    world_state_locate(&tracer->world, actor, tracer->now_us, &last->to);
}

static void take_steer(struct tracer *tracer, const char *json, struct effect *effect) {
    const struct content *content = session_own_content(&tracer->search->trial.session);
    struct command command;
    struct error error;
    if (content_restore_command(content, json, &tracer->pool, &command, &error) ||
        !world_state_locate(&tracer->world, command.entity, tracer->now_us, &effect->from))
        return;
    if (map_get_text(&tracer->last_steers, command.entity))
        end_steer(tracer, command.entity);
    else
        VEC_PUSH(&tracer->pool, &tracer->steered, command.entity);
    map_put_text(&tracer->pool, &tracer->last_steers, command.entity, effect);
    effect->steered = hash_text(0, command.entity);
    effect->velocity = command.velocity;
}

static void take_input(struct tracer *tracer, const struct input *input) {
    struct trial_inputs best = tracer->search->best;
    struct effect *effect = NULL;
    while (tracer->next_input < best.count && !best.items[tracer->next_input].command)
        tracer->next_input++;
    if (input->origin == ORIGIN_CLIENT && tracer->next_input < best.count)
        effect = &tracer->effects[tracer->next_input++];
    VEC_PUSH(&tracer->pool, &tracer->tick_inputs, effect);
    if (effect && text_equal(input->kind, "steer"))
        take_steer(tracer, input->command, effect);
}

static struct effect *owner_of(const struct tracer *tracer, int64_t interaction, int64_t op) {
    struct effect *owner = map_get(&tracer->by_interaction, (uint64_t)interaction);
    return owner || interaction ? owner : map_get(&tracer->by_op, (uint64_t)op);
}

static void take_interaction(struct tracer *tracer, const struct interaction_update *update) {
    const struct asker *asker = &update->asked_by;
    uint64_t id = (uint64_t)update->id;
    if (asker->kind == ASKER_CLIENT && asker->input > 0 &&
        (size_t)asker->input <= tracer->tick_inputs.count) {
        map_put(&tracer->pool, &tracer->asked, id, tracer->tick_inputs.items[asker->input - 1]);
        map_put(&tracer->pool, &tracer->by_interaction, id, map_get(&tracer->asked, id));
    } else if (asker->kind) {
        map_put(&tracer->pool, &tracer->by_interaction, id,
                owner_of(tracer, asker->interaction, asker->op));
    }
    struct effect *effect = map_get(&tracer->asked, id);
    if (!effect)
        return;
    effect->has_asked = true;
    effect->has_failed |= update->outcome && update->outcome != OUTCOME_DONE;
    if (update->start_us.set)
        effect->start_us = update->start_us;
    if (update->end_us.set)
        effect->end_us = update->end_us;
}

static void take_op(struct tracer *tracer, const struct op *op) {
    const struct maybe_int *goal_us = &tracer->search->cause.at_us;
    struct effect *effect = owner_of(tracer, op->interaction, op->cause);
    if (!effect)
        return;
    map_put(&tracer->pool, &tracer->by_op, (uint64_t)op->id, effect);
    if (op->kind == OP_ROUTE && op->points.count && !effect->destination.set)
        effect->destination = (struct maybe_point){true, op->points.items[op->points.count - 1]};
    if (op->kind == OP_VARS &&
        (!goal_us->set ||
         tick_containing(op->stamp_us, tracer->search->tick_rate) <= tracer->search->goal_tick)) {
        effect->change_us = SOME_INT(op->stamp_us);
        effect->change_op = op->id;
    }
}

static void take_record(struct tracer *tracer, const struct record *record) {
    union record_value value;
    struct error error;
    uint64_t kind = record_filter_next(&tracer->filter, record->kind);
    if (kind == RECORD_CHANGE)
        world_state_apply_change(&tracer->world, record);
    if (kind != RECORD_INPUT && kind != RECORD_INTERACTION && kind != RECORD_OP)
        return;
    arena_reset(&tracer->scratch);
    if (record_get(record, &tracer->scratch, &value, &error))
        pool_fail_with(&tracer->pool, &error);
    if (kind == RECORD_INPUT)
        take_input(tracer, &value.input);
    else if (kind == RECORD_INTERACTION)
        take_interaction(tracer, &value.interaction_update);
    else
        take_op(tracer, &value.op);
}

static void read_log(void *context) {
    struct tracer *tracer = context;
    struct error error;
    for (struct log_batch batch = {0}; !batch.end;) {
        if (log_reader_next(tracer->reader, &batch, &error))
            pool_fail_with(&tracer->pool, &error);
        tracer->now_us = tick_start_us(batch.end ? batch.end->ticks : batch.mark.tick,
                                       tracer->search->tick_rate);
        tracer->tick_inputs.count = 0;
        for (size_t i = 0; i < batch.records.count; i++)
            take_record(tracer, &batch.records.items[i]);
    }
    for (size_t i = 0; i < tracer->steered.count; i++)
        end_steer(tracer, tracer->steered.items[i]);
}

/* A failure here only leaves the passes with less to go on. */
static void run_job(void *context, const struct worker *worker) {
    struct search *search = context;
    struct tracer tracer = {.search = search, .effects = worker->shared};
    struct bytes log = {0};
    struct trial_def def = search->trial;
    struct trial_result result;
    struct error error;
    tracer.scratch.pool = &tracer.pool;
    tracer.world = (struct world_state){.pool = &tracer.pool, .poses_only = true};
    def.inputs = search->best;
    def.log = &log;
    def.session.no_expect = true;
    if (!trial_run_here(&def, &result, &error) &&
        !log_reader_open_memory("the trial", &log, &tracer.reader, &error))
        pool_run(&tracer.pool, read_log, &tracer, &error);
    log_reader_destroy(tracer.reader);
    bytes_release(&log);
    pool_release(&tracer.pool);
}

static enum status finish_job(void *context, const struct worker *worker, struct error *error) {
    const struct search *search = context;
    (void)error;
    if (worker->returned)
        memcpy(search->effects, worker->shared, search->best.count * sizeof *search->effects);
    return STATUS_OK;
}

static bool poll_job(void *search) {
    return search_goes_on(search);
}

void effects_trace(struct search *search) {
    if (search->effects)
        return;
    search->effects = pool_alloc(search->pool, search->best.count + 1, sizeof *search->effects);
    enum cause_kind kind = search->trial.goal.kind;
    /* After a crash or a timeout there is no log. */
    if (kind == CAUSE_CRASH || kind == CAUSE_TIMEOUT || !search_goes_on(search))
        return;
    struct error error;
    if (workers_run_one(
            &(struct workers_def){.timeout_us = search->trial.timeout_us,
                                  .memory_mb = search->trial.memory_mb,
                                  .shared_size = search->best.count * sizeof *search->effects,
                                  .stop = search->stop,
                                  .run = run_job,
                                  .finish = finish_job,
                                  .poll = poll_job,
                                  .context = search},
            &error))
        pool_fail_with(search->pool, &error);
    search_spend(search, search->cost);
}
