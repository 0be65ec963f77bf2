/* The simulation's side of a live session. */
#include "runtime/live/sim_thread.h"

#include "base/fixed.h"

enum { UNREAD_BYTES_LIMIT = 16 << 20 };

static void note_saved(void *desk, int64_t ticks) {
    desk_note_saved(desk, ticks);
}

void ticker_init(struct ticker *ticker, const struct live_def *def, struct run *run,
                 struct desk *desk, struct ear *ear) {
    *ticker = (struct ticker){.run = run,
                              .desk = desk,
                              .ear = ear,
                              .ends_when_idle = def->ends_when_idle,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .tape.recorder = run->recorder,
                              .stalls = {.content = run->def->content, .past = run->def->parent}};
    mailbox_init(&ticker->ticks);
    mailbox_init(&ticker->feedback);
    recorder_watch(run->recorder, note_saved, desk);
}

void ticker_release(struct ticker *ticker) {
    if (ticker->threaded)
        pthread_join(ticker->thread, NULL);
    notes_destroy(&ticker->ticks);
    notes_destroy(&ticker->feedback);
    pthread_mutex_destroy(&ticker->lock);
}

static bool is_done(struct ticker *ticker, bool stopping) {
    struct decider *decider = &ticker->run->decider;
    const struct session_def *def = ticker->run->def;
    bool has_commands = ticker->desk->accepted.first != NULL;
    if (def->ticks.set && ticker->run->end.ticks >= def->ticks.value)
        return true;
    return !has_commands && (stopping || (ticker->ends_when_idle && decider_is_done(decider)));
}

static enum status take_feedback(struct ticker *ticker) {
    struct run *run = ticker->run;
    for (struct note *note = NULL;
         !run->sim_error.status && (note = note_take(&ticker->feedback, 0)); note_discard(note))
        decider_offer(&run->decider, bytes_span(&note->records), run->end.ticks, &run->sim_error);
    return run->sim_error.status;
}

static enum status change_sim(struct ticker *ticker, bool finishing, struct error *error) {
    struct run *run = ticker->run;
    pthread_mutex_lock(&ticker->lock);
    enum status status = finishing ? sim_finish(run->decider.sim, &run->expected, error)
                                   : decider_tick(&run->decider, error);
    if (status)
        ticker->broken = *error;
    pthread_mutex_unlock(&ticker->lock);
    return status;
}

enum status ticker_visit_sim(struct ticker *ticker, live_sim_visitor visit, void *context,
                             struct error *error) {
    pthread_mutex_lock(&ticker->lock);
    enum status status = ticker->broken.status;
    if (status)
        *error = ticker->broken;
    else
        status = visit(context, ticker->run->decider.sim, error);
    pthread_mutex_unlock(&ticker->lock);
    return status;
}

/* False if there is no next tick. */
static bool run_tick(struct ticker *ticker) {
    struct run *run = ticker->run;
    struct error *error = &run->sim_error;
    recorder_await(run->recorder);
    ear_await(ticker->ear);
    /* Asked first, so that the check sees every command that was sent before the stop. */
    bool stopping = desk_is_closed(ticker->desk);
    if (error->status || atomic_load(&ticker->abandoned) || recorder_has_failed(run->recorder) ||
        desk_check(ticker->desk, &run->decider, error) || take_feedback(ticker))
        return false;
    if (is_done(ticker, stopping)) {
        if (change_sim(ticker, true, error))
            run->expected.size = 0;
        return false;
    }
    bool awaited = ticker->desk->accepted.first != NULL;
    if (change_sim(ticker, false, error) || desk_note_tick(ticker->desk, &run->decider, error))
        return false;
    run->end = sim_summary(run->decider.sim);
    /* To the recorder first, so that the log has an operation before its timings. */
    tape_add(&ticker->tape, bytes_span(&run->decider.log), run_keyframe_at(run));
    tape_send_awaited(&ticker->tape, awaited ? run->end.ticks : 0);
    /* A scripted stall is a later arrival, which the next tick waits for. */
    struct arrival arrival = schedule_arrival(&ticker->stalls, run->end.ticks - 1);
    return !note_post(&ticker->ticks, arrival.tick, arrival.at_us, &run->decider.feed, error);
}

bool ticker_decide(struct ticker *ticker) {
    if (run_tick(ticker))
        return true;
    desk_turn_away(ticker->desk, &ticker->run->sim_error);
    mailbox_close(&ticker->ticks);
    return false;
}

static void *run_simulation(void *context) {
    struct ticker *ticker = context;
    struct run *run = ticker->run;
    do {
        mailbox_await_room(&ticker->ticks, UNREAD_BYTES_LIMIT);
        int64_t due_us = fixed_max(tick_start_us(run->end.ticks, run->def->content->tick_rate),
                                   ticker->stalls.busy_until_us);
        while (!desk_await(ticker->desk, due_us) &&
               !desk_check(ticker->desk, &run->decider, &run->sim_error))
            continue;
    } while (ticker_decide(ticker));
    return NULL;
}

enum status ticker_start_thread(struct ticker *ticker, struct error *error) {
    enum status status = thread_start(&ticker->thread, run_simulation, ticker, error);
    ticker->threaded = !status;
    return status;
}

void ticker_check(struct ticker *ticker) {
    desk_check(ticker->desk, &ticker->run->decider, &ticker->run->sim_error);
}

void ticker_abandon(struct ticker *ticker) {
    atomic_store(&ticker->abandoned, true);
    desk_close(ticker->desk);
    /* No thread will notice, and close the ticks. */
    if (!ticker->threaded && !mailbox_is_spent(&ticker->ticks))
        ticker_decide(ticker);
}
