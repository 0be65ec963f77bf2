/* A live session's calls, and making frames from the records of its source: the real-time driver or
 * a playback. */
#include "runtime/live/live.h"

#include "platform/clock.h"
#include "runtime/live/playback.h"
#include "runtime/live/realtime.h"
#include "runtime/live/sim_thread.h"

#include <stdlib.h>

struct live {
    struct live_def def;
    const atomic_bool *stop_flag; /* the definition's */
    atomic_bool stopping;
    struct live_about about;
    struct command_queue command_queue;
    struct pace pace;

    struct realtime *realtime; /* or, if NULL, the playback */
    struct playback playback;
    struct revision *revision; /* of the last live_reload, or NULL */
    struct frame_records output;
    struct error failure; /* of the source */

    struct pool pool;
    struct error broken; /* the failure that made the pool's content unusable */
    struct world_state world;
    struct record_filter filter;
    int64_t seq;
    int64_t latest_us; /* the latest cue's time; the last frame's cues go past the clock */
    VEC(struct live_cue) cues;
    VEC(struct live_op) ops;
    VEC(struct live_reloaded) reloads;
    VEC(struct adjustment) adjustments; /* of all the `reloads` */
    bool has_opening;                   /* `cues` has a scene that no frame has returned yet */
    struct bytes decided;               /* that `ops` point into */
    struct bytes held, was_held;        /* outcomes that wait for a receipt; and a spare buffer */
    struct arena frame_memory, answer_memory;
};

static void *decode(struct live *live, const struct record *record, size_t size) {
    void *value = arena_alloc(&live->frame_memory, 1, size);
    struct error error;
    if (record_get(record, &live->frame_memory, value, &error))
        pool_fail_with(&live->pool, &error);
    return value;
}

static bool must_hold(struct live *live, const struct outcome_cue *outcome) {
    return live->def.receipts_first && !live->output.ended && outcome->command &&
           command_queue_owes_receipt(&live->command_queue, outcome->command);
}

/* Adds the record to the frame and applies it to the world, if it is any kind of cue. */
static void take_shown(struct live *live, const struct record *record) {
    uint64_t kind = record_filter_next(&live->filter, record->kind);
    if (kind == RECORD_AUDIO_RECAP)
        kind = RECORD_AUDIO;
    if (!record_is_cue(kind))
        return;
    struct live_cue cue = {.kind = (enum record_kind)kind,
                           .value = decode(live, record, record_kinds[kind].type->size)};
    if (kind == RECORD_OUTCOME && must_hold(live, cue.outcome)) {
        bytes_append(&live->held, record->whole.data, record->whole.size);
        return;
    }
    cue.seq = ++live->seq;
    VEC_PUSH(&live->pool, &live->cues, cue);
    if (kind == RECORD_AUDIO)
        world_state_apply_audio(&live->world, cue.audio);
    if (kind == RECORD_CUE) {
        world_state_apply_cue(&live->world, cue.cue);
        live->latest_us = fixed_max(live->latest_us, cue.cue->at_us);
    }
}

static void take_adjustment(struct live *live, const struct record *record) {
    const struct adjustment *adjustment = decode(live, record, sizeof *adjustment);
    if (!live->reloads.count) /* only in a damaged recording */
        return;
    VEC_PUSH(&live->pool, &live->adjustments, *adjustment);
    live->reloads.items[live->reloads.count - 1].adjustments.count++;
}

static void take_held(struct live *live) {
    struct bytes spare = live->was_held;
    live->was_held = live->held;
    live->held = spare;
    live->held.size = 0;
    struct span rest = bytes_span(&live->was_held);
    for (struct record record; !record_take(&rest, &record);)
        take_shown(live, &record);
}

static void gather(void *context) {
    struct live *live = context;
    struct span shown = bytes_span(&live->output.shown);
    struct span decided = bytes_span(&live->decided);
    int64_t tick = 0;
    if (live->output.shown.failed || live->decided.failed || live->held.failed)
        pool_fail_no_memory(&live->pool);
    take_held(live);
    for (struct record record; !record_take(&shown, &record);)
        take_shown(live, &record);
    for (struct record record; !record_take(&decided, &record);) {
        if (record.kind == RECORD_TICK)
            tick = ((struct mark *)decode(live, &record, sizeof(struct mark)))->tick;
        else if (record.kind == RECORD_OP)
            VEC_PUSH(&live->pool, &live->ops, (struct live_op){tick, record});
        else if (record.kind == RECORD_RELOAD)
            VEC_PUSH(&live->pool, &live->reloads, (struct live_reloaded){.tick = tick});
        else if (record.kind == RECORD_ADJUSTMENT)
            take_adjustment(live, &record);
    }
    for (size_t i = 0, first = 0; first < live->adjustments.count; i++) {
        live->reloads.items[i].adjustments.items = live->adjustments.items + first;
        first += live->reloads.items[i].adjustments.count;
    }
}

/* Turns what the source has shown into this frame's cues and operations. */
static void take_output(struct live *live) {
    struct bytes spare = live->decided;
    live->decided = live->output.decided;
    live->output.decided = spare;
    live->ops.count = live->reloads.count = live->adjustments.count = 0;
    if (!live->has_opening) {
        live->cues.count = 0;
        arena_reset(&live->frame_memory);
    }
    live->has_opening = false;
    if (!live->broken.status && pool_run(&live->pool, gather, live, &live->broken)) {
        live->cues.count = live->ops.count = live->reloads.count = 0;
        live_stop(live);
    }
    live->output.shown.size = live->output.decided.size = 0;
}

static void check_stop_flag(struct live *live) {
    if (live->stop_flag && atomic_load(live->stop_flag))
        live_stop(live);
}

static void destroy(struct live *live) {
    playback_release(&live->playback);
    revision_release(live->revision);
    command_queue_destroy(&live->command_queue);
    bytes_release(&live->output.shown);
    bytes_release(&live->output.decided);
    bytes_release(&live->decided);
    bytes_release(&live->held);
    bytes_release(&live->was_held);
    pool_release(&live->pool);
    free(live);
}

static enum status open_playback(struct live *live, struct error *error) {
    struct frame_records *output = &live->output;
    if (playback_start(&live->playback, live->def.recording, &live->about, output, error))
        return error->status;
    live->about.session = live->def.recording_number;
    if (output->at_us)
        playback_frame(&live->playback, output->at_us, output, &live->failure);
    return STATUS_OK;
}

/* Opens the source, and applies the scene that it begins with, if it does not begin at tick 0. */
static enum status open_source(struct live *live, struct error *error) {
    if (live->def.recording ? open_playback(live, error)
                            : realtime_start(&live->def, &live->command_queue, &live->output,
                                             &live->realtime, error))
        return error->status;
    if (live->realtime)
        realtime_describe(live->realtime, &live->about);
    take_output(live);
    live->has_opening = true;
    return STATUS_OK;
}

enum status live_start(const struct live_def *def, struct live **live, struct error *error) {
    struct live *made = calloc(1, sizeof *made);
    *live = NULL;
    ENSURE(!def->session.history && !def->session.past);
    if (!made)
        return error_no_memory(error);
    made->def = *def;
    made->def.session.mode = SESSION_REALTIME;
    made->def.session.stop = NULL;
    made->stop_flag = def->session.stop;
    made->world.pool = made->frame_memory.pool = made->answer_memory.pool = &made->pool;
    command_queue_init(&made->command_queue, session_start_tick(&def->session), def->wake,
                       def->context);
    if (open_source(made, error)) {
        destroy(made);
        return error->status;
    }
    made->pace = pace_start(made->about.tick_rate, made->about.frame_rate);
    live_pause(made, def->paused);
    int64_t now_us = made->output.at_us;
    int64_t horizon_us = clock_move_horizon_us(pace_stand(&made->pace, now_us), now_us);
    if (made->broken.status ||
        (made->realtime && realtime_go_live(made->realtime, horizon_us, &made->broken))) {
        struct session_result result;
        return live_finish(made, &result, error);
    }
    *live = made;
    return STATUS_OK;
}

const struct live_about *live_about(const struct live *live) {
    return &live->about;
}

void live_stop(struct live *live) {
    command_queue_close(&live->command_queue);
    atomic_store(&live->stopping, true);
}

static enum status outcome(const struct live *live, struct error *error) {
    const struct error *failure = live->broken.status ? &live->broken : &live->failure;
    return error_copy(error, failure);
}

enum status live_finish(struct live *live, struct session_result *result, struct error *error) {
    const struct end *end = &live->playback.end;
    *result = (struct session_result){
        .began = true, .ticks = end->ticks, .ops = end->ops, .hash = end->hash};
    enum status status = live->realtime
                             ? realtime_finish(live->realtime, &live->broken, result, error)
                             : outcome(live, error);
    destroy(live);
    return status;
}

enum status live_frame(struct live *live, int64_t clock_us, struct live_frame *frame,
                       struct error *error) {
    struct frame_records *output = &live->output;
    check_stop_flag(live);
    struct clock_move move = pace_move(&live->pace, clock_us, output->at_us);
    move.stopping = atomic_load(&live->stopping);
    if (!output->ended && live->realtime)
        realtime_frame(live->realtime, move, output, &live->failure);
    else if (!output->ended && !move.stopping)
        playback_frame(&live->playback, move.to_us, output, &live->failure);
    else
        output->ended = true;
    take_output(live);
    *frame = (struct live_frame){.at_us = output->at_us,
                                 .tick = tick_containing(output->at_us, live->about.tick_rate),
                                 .cues = {live->cues.items, live->cues.count},
                                 .ops = {live->ops.items, live->ops.count},
                                 .paused = output->at_us >= live->pace.until_us,
                                 .speed = live->pace.speed,
                                 .ended = output->ended,
                                 .reloads = {live->reloads.items, live->reloads.count}};
    return output->ended ? outcome(live, error) : STATUS_OK;
}

void live_pause(struct live *live, bool paused) {
    pace_pause(&live->pace, paused, live->output.at_us);
}

enum status live_step(struct live *live, int64_t ticks, struct error *error) {
    if (ticks < 1 || ticks > LIVE_STEP_LIMIT)
        return error_set(error, STATUS_BAD_INPUT, "a step must be from 1 to %d ticks",
                         LIVE_STEP_LIMIT);
    pace_step(&live->pace, ticks, live->output.at_us);
    return STATUS_OK;
}

enum status live_set_speed(struct live *live, int64_t thousandths, struct error *error) {
    if (thousandths < LIVE_LEAST_SPEED || thousandths > LIVE_MOST_SPEED)
        return error_set(
            error, STATUS_BAD_INPUT,
            "the speed must be from 0.01 to 100 times normal, which is 10 to 100,000 thousandths");
    pace_set_speed(&live->pace, thousandths);
    return STATUS_OK;
}

enum status live_send(struct live *live, const char *json, size_t size, uint64_t ticket,
                      struct error *error) {
    if (live->about.is_playback)
        return error_set(error, STATUS_BAD_INPUT,
                         "this is a recording being played, which takes no commands");
    return command_queue_send(&live->command_queue, (struct span){(const uint8_t *)json, size},
                              ticket, error);
}

bool live_take_receipt(struct live *live, struct live_receipt *receipt) {
    return command_queue_take_receipt(&live->command_queue, receipt);
}

bool live_find_ticket(struct live *live, int64_t input, uint64_t *ticket) {
    return command_queue_find_ticket(&live->command_queue, input, ticket);
}

enum status live_save(struct live *live, struct live_save **save, struct error *error) {
    *save = NULL;
    if (!live->realtime)
        return error_set(error, STATUS_BAD_INPUT,
                         "this is a recording being played; `troupe save` can save it");
    return realtime_save(live->realtime, save, error);
}

enum status live_reload(struct live *live, struct revision *revision, int64_t *tick,
                        struct error *error) {
    if (!live->realtime)
        return error_set(error, STATUS_BAD_INPUT,
                         "this is a recording being played, which takes no new content");
    if (realtime_reload(live->realtime, revision, tick, error))
        return error->status;
    revision_replace(&live->revision, revision);
    live->about.frame_rate = live->pace.frame_rate = revision->content->frame_rate;
    return STATUS_OK;
}

const struct content *live_content(const struct live *live) {
    if (!live->realtime)
        return NULL;
    return live->revision ? live->revision->content : session_own_content(&live->def.session);
}

/* The arguments of a sample, which runs inside pool_run. */
struct sample_call {
    struct live *live;
    const char *name;
    void *answer;
};

static int64_t present_us(const struct live *live) {
    return fixed_max(live->output.at_us, live->latest_us);
}

/* Takes a sample. If that fails, the session is unharmed. */
static enum status run_sample(void (*work)(void *context), struct sample_call call,
                              struct error *error) {
    if (call.live->broken.status)
        return outcome(call.live, error);
    arena_reset(&call.live->answer_memory);
    return pool_run(&call.live->pool, work, &call, error);
}

static void sample_world(void *context) {
    const struct sample_call *call = context;
    struct live *live = call->live;
    *(struct live_sample *)call->answer = (struct live_sample){
        .seq = live->seq,
        .tick = tick_containing(present_us(live), live->about.tick_rate),
        .world = world_state_sample(&live->world, present_us(live), &live->answer_memory)};
}

enum status live_sample(struct live *live, struct live_sample *sample, struct error *error) {
    return run_sample(sample_world, (struct sample_call){live, NULL, sample}, error);
}

static void sample_entity(void *context) {
    const struct sample_call *call = context;
    struct live *live = call->live;
    if (!world_state_sample_entity(&live->world, call->name, present_us(live), &live->answer_memory,
                                   call->answer))
        pool_fail(&live->pool, STATUS_BAD_INPUT, "there is no entity named \"%s\"", call->name);
}

enum status live_sample_entity(struct live *live, const char *name, struct entity_sample *entity,
                               struct error *error) {
    return run_sample(sample_entity, (struct sample_call){live, name, entity}, error);
}

enum status live_visit_sim(struct live *live, live_sim_visitor visit, void *context,
                           struct error *error) {
    if (!live->realtime)
        return error_set(error, STATUS_BAD_INPUT, "a recording being played has no simulation");
    return sim_thread_visit_sim(realtime_sim_thread(live->realtime), visit, context, error);
}

enum status live_query(struct live *live, struct span json, live_answer_taker take, void *context,
                       struct error *error) {
    if (!live->realtime)
        return error_set(error, STATUS_BAD_INPUT,
                         "this is a recording being played, which has no simulation to ask; "
                         "`troupe save` and `--load` give one at any of its ticks");
    return sim_thread_query(realtime_sim_thread(live->realtime), json, take, context, error);
}

bool live_is_deciding(const struct live *live) {
    return live->realtime && atomic_load(&realtime_sim_thread(live->realtime)->is_deciding);
}

enum status live_dump(struct live *live, struct dump *dump, struct error *error) {
    struct bytes encoded = {0};
    enum status status = live->realtime
                             ? realtime_dump(live->realtime, &encoded, error)
                             : playback_dump(&live->playback, live->output.at_us, &encoded, error);
    struct span rest = bytes_span(&encoded);
    struct record record;
    arena_reset(&live->answer_memory);
    if (!status)
        status = encoded.failed || record_take(&rest, &record)
                     ? error_no_memory(error)
                     : record_get(&record, &live->answer_memory, dump, error);
    bytes_release(&encoded);
    return status;
}

enum status live_run(const struct session_def *def, struct session_result *result,
                     struct error *error) {
    struct live *live = NULL;
    live_start(&(struct live_def){.session = *def, .ends_when_idle = true}, &live, error);
    if (!live)
        return error->status;
    int64_t rate = live->about.frame_rate;
    int64_t epoch_us = clock_now_us();
    struct live_frame frame;
    while (!live_frame(live, clock_now_us(), &frame, error) && !frame.ended) {
        if (def->progress.show)
            def->progress.show(def->progress.context, frame.tick,
                               def->ticks.set ? def->ticks.value : 0);
        int64_t next = tick_containing(clock_now_us() - epoch_us, rate) + 1;
        clock_sleep_until(epoch_us + tick_start_us(next, rate));
    }
    return live_finish(live, result, error);
}
