/* The simulation's side of a live session. */
#include "runtime/live/sim_thread.h"

#include "base/fixed.h"

enum { UNREAD_BYTES_LIMIT = 16 << 20 };

static void note_saved(void *command_queue, int64_t ticks) {
    command_queue_mark_saved(command_queue, ticks);
}

void sim_thread_init(struct sim_thread *sim_thread, const struct live_def *def, struct run *run,
                     struct command_queue *command_queue, struct audio_thread *ear) {
    *sim_thread =
        (struct sim_thread){.run = run,
                            .command_queue = command_queue,
                            .ear = ear,
                            .ends_when_idle = def->ends_when_idle,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .tape.recorder = run->recorder,
                            .stalls = {.content = run->def->content, .past = run->def->parent}};
    mailbox_init(&sim_thread->ticks);
    mailbox_init(&sim_thread->feedback);
    recorder_watch(run->recorder, note_saved, command_queue);
}

void sim_thread_release(struct sim_thread *sim_thread) {
    if (sim_thread->threaded)
        pthread_join(sim_thread->thread, NULL);
    messages_destroy(&sim_thread->ticks);
    messages_destroy(&sim_thread->feedback);
    pthread_mutex_destroy(&sim_thread->lock);
}

static bool is_done(struct sim_thread *sim_thread, bool stopping) {
    struct sim_driver *sim_driver = &sim_thread->run->sim_driver;
    const struct session_def *def = sim_thread->run->def;
    bool has_commands = sim_thread->command_queue->accepted.first != NULL;
    if (def->ticks.set && sim_thread->run->end.ticks >= def->ticks.value)
        return true;
    return !has_commands &&
           (stopping || (sim_thread->ends_when_idle && sim_driver_is_done(sim_driver)));
}

static enum status take_feedback(struct sim_thread *sim_thread) {
    struct run *run = sim_thread->run;
    for (struct message *note = NULL;
         !run->sim_error.status && (note = message_take(&sim_thread->feedback, 0));
         message_discard(note))
        sim_driver_offer(&run->sim_driver, bytes_span(&note->records), run->end.ticks,
                         &run->sim_error);
    return run->sim_error.status;
}

static enum status change_sim(struct sim_thread *sim_thread, bool finishing, struct error *error) {
    struct run *run = sim_thread->run;
    pthread_mutex_lock(&sim_thread->lock);
    enum status status = finishing ? sim_finish(run->sim_driver.sim, &run->expected, error)
                                   : sim_driver_tick(&run->sim_driver, error);
    if (status)
        sim_thread->broken = *error;
    pthread_mutex_unlock(&sim_thread->lock);
    return status;
}

enum status sim_thread_visit_sim(struct sim_thread *sim_thread, live_sim_visitor visit,
                                 void *context, struct error *error) {
    pthread_mutex_lock(&sim_thread->lock);
    enum status status = sim_thread->broken.status;
    if (status)
        *error = sim_thread->broken;
    else
        status = visit(context, sim_thread->run->sim_driver.sim, error);
    pthread_mutex_unlock(&sim_thread->lock);
    return status;
}

/* False if there is no next tick. */
static bool run_tick(struct sim_thread *sim_thread) {
    struct run *run = sim_thread->run;
    struct error *error = &run->sim_error;
    recorder_await(run->recorder);
    audio_thread_await(sim_thread->ear);
    /* Asked first, so that the check sees every command that was sent before the stop. */
    bool stopping = command_queue_is_closed(sim_thread->command_queue);
    if (error->status || atomic_load(&sim_thread->abandoned) ||
        recorder_has_failed(run->recorder) ||
        command_queue_check(sim_thread->command_queue, &run->sim_driver, error) ||
        take_feedback(sim_thread))
        return false;
    if (is_done(sim_thread, stopping)) {
        if (change_sim(sim_thread, true, error))
            run->expected.size = 0;
        return false;
    }
    bool awaited = sim_thread->command_queue->accepted.first != NULL;
    if (change_sim(sim_thread, false, error) ||
        command_queue_mark_tick(sim_thread->command_queue, &run->sim_driver, error))
        return false;
    run->end = sim_summary(run->sim_driver.sim);
    /* To the recorder first, so that the log has an operation before its timings. */
    tape_add(&sim_thread->tape, bytes_span(&run->sim_driver.log), run_keyframe_at(run));
    tape_send_awaited(&sim_thread->tape, awaited ? run->end.ticks : 0);
    /* A scripted stall is a later arrival, which the next tick waits for. */
    struct arrival arrival = schedule_arrival(&sim_thread->stalls, run->end.ticks - 1);
    return !message_post(&sim_thread->ticks, arrival.tick, arrival.at_us, &run->sim_driver.feed,
                         error);
}

bool sim_thread_decide(struct sim_thread *sim_thread) {
    if (run_tick(sim_thread))
        return true;
    command_queue_turn_away(sim_thread->command_queue, &sim_thread->run->sim_error);
    mailbox_close(&sim_thread->ticks);
    return false;
}

static void *run_simulation(void *context) {
    struct sim_thread *sim_thread = context;
    struct run *run = sim_thread->run;
    do {
        mailbox_await_room(&sim_thread->ticks, UNREAD_BYTES_LIMIT);
        int64_t due_us = fixed_max(tick_start_us(run->end.ticks, run->def->content->tick_rate),
                                   sim_thread->stalls.busy_until_us);
        while (!command_queue_await(sim_thread->command_queue, due_us) &&
               !command_queue_check(sim_thread->command_queue, &run->sim_driver, &run->sim_error))
            continue;
    } while (sim_thread_decide(sim_thread));
    return NULL;
}

enum status sim_thread_start(struct sim_thread *sim_thread, struct error *error) {
    enum status status = thread_start(&sim_thread->thread, run_simulation, sim_thread, error);
    sim_thread->threaded = !status;
    return status;
}

void sim_thread_check(struct sim_thread *sim_thread) {
    command_queue_check(sim_thread->command_queue, &sim_thread->run->sim_driver,
                        &sim_thread->run->sim_error);
}

void sim_thread_abandon(struct sim_thread *sim_thread) {
    atomic_store(&sim_thread->abandoned, true);
    command_queue_close(sim_thread->command_queue);
    /* No thread will notice, and close the ticks. */
    if (!sim_thread->threaded && !mailbox_is_spent(&sim_thread->ticks))
        sim_thread_decide(sim_thread);
}
