/* The real-time driver. The simulation thread runs a tick ahead of the clock, and the calling
 * thread runs the renderer's frames. The renderer waits for nothing but its next frame. All that
 * the clock does to it (late ticks, late frames) is recorded, so its drift replays exactly. */
#include "base/fixed.h"
#include "session/driver.h"
#include "session/mailbox.h"

#include <stdlib.h>

enum {
    LATE_FRAME_US = 100000, /* a frame that is later than this was a freeze */
    NAP_US = 50000,
    FRAMES_A_RECORD = 32,
    UNREAD_TICKS_LIMIT = 4096,
};

/* A tick on its way to the renderer, or feedback on its way back. */
struct note {
    struct letter letter;
    int64_t tick, posted_us;
    struct bytes records;
};

struct realtime {
    struct run *run;
    int64_t epoch_us; /* set before the first tick is posted */
    struct mailbox ticks, feedback;
    atomic_bool abandoned; /* by the renderer */
    int64_t ended_us;      /* set before `ticks` is closed */

    struct tape tape; /* the renderer's */
    int64_t frames_from_us;
    int64_t gaps_us[FRAMES_A_RECORD];
    size_t gap_count;
};

/* Takes the bytes. */
static enum status post(struct mailbox *mailbox, int64_t tick, struct bytes *records,
                        struct error *error) {
    struct note *note = malloc(sizeof *note);
    if (!note)
        return error_no_memory(error);
    *note = (struct note){{.weight = 1}, tick, clock_now_us(), *records};
    *records = (struct bytes){0};
    mailbox_post(mailbox, &note->letter);
    return STATUS_OK;
}

static struct note *take(struct mailbox *mailbox, int64_t until_us) {
    return OWNER_OF(mailbox_take(mailbox, until_us), struct note, letter);
}

static void discard(struct note *note) {
    bytes_release(&note->records);
    free(note);
}

static bool is_called_off(struct realtime *realtime) {
    const atomic_bool *stop = realtime->run->def->stop;
    return atomic_load(&realtime->abandoned) || (stop && atomic_load(stop));
}

static void sleep_until(struct realtime *realtime, int64_t time_us) {
    time_us += realtime->epoch_us;
    while (clock_now_us() < time_us && !is_called_off(realtime))
        clock_sleep_until(fixed_min(time_us, clock_now_us() + NAP_US));
}

static bool decide(struct realtime *realtime, int64_t tick) {
    struct run *run = realtime->run;
    recorder_await(run->recorder);
    mailbox_await_room(&realtime->ticks, UNREAD_TICKS_LIMIT);
    for (struct note *note = NULL; !run->sim_error.status && (note = take(&realtime->feedback, 0));
         discard(note))
        decider_offer(&run->decider, bytes_span(&note->records), tick, &run->sim_error);
    return !run->sim_error.status && !atomic_load(&realtime->abandoned) && run_decide(run);
}

static void *run_simulation(void *context) {
    struct realtime *realtime = context;
    struct run *run = realtime->run;
    int64_t rate = run->def->content->tick_rate;
    struct schedule stalls = {.content = run->def->content};
    struct tape tape = {.recorder = run->recorder};
    sim_warm_caches(run->decider.sim, &run->sim_error);
    for (int64_t tick = 0; decide(realtime, tick); tick++) {
        /* The clock starts when there is something to show, with the next tick already in hand. */
        if (!tick)
            realtime->epoch_us = clock_now_us() + tick_start_us(1, rate);
        int64_t stalled_us = schedule_arrival(&stalls, tick).at_us;
        if (stalled_us > tick_start_us(tick, rate))
            sleep_until(realtime, stalled_us);
        run->end = sim_summary(run->decider.sim);
        /* To the recorder first, so that the log has an operation before its timings. */
        tape_add(&tape, bytes_span(&run->decider.log), run_keyframe_at(run));
        tape_send(&tape);
        post(&realtime->ticks, tick, &run->decider.feed, &run->sim_error);
        sleep_until(realtime, tick_start_us(tick, rate));
    }
    realtime->ended_us = clock_now_us();
    if (!run->end.ticks)
        realtime->epoch_us = realtime->ended_us;
    mailbox_close(&realtime->ticks);
    return NULL;
}

static void send_records(struct realtime *realtime, int64_t shown_us, bool all) {
    struct bytes *records = &realtime->run->performer.records;
    if (realtime->gap_count == FRAMES_A_RECORD || (all && realtime->gap_count)) {
        record_put(records, RECORD_FRAMES,
                   &(struct frames){realtime->frames_from_us + realtime->gaps_us[0],
                                    {realtime->gaps_us + 1, realtime->gap_count - 1}});
        for (; realtime->gap_count; realtime->gap_count--)
            realtime->frames_from_us += realtime->gaps_us[realtime->gap_count - 1];
    }
    struct error unused; /* in real time, it leaves all that can fail to the recorder */
    tape_add_shown(&realtime->tape, records, shown_us, &unused);
    (all ? tape_send : tape_send_if_due)(&realtime->tape);
}

/* Submits `first`, if there is one, and every other tick that has come. */
static enum status submit_ticks(struct realtime *realtime, struct note *first, int64_t *last_tick) {
    struct run *run = realtime->run;
    for (struct note *note = first ? first : take(&realtime->ticks, 0); note;
         note = take(&realtime->ticks, 0)) {
        struct arrival arrival = {note->tick, note->posted_us - realtime->epoch_us};
        if (!run->render_error.status)
            render_submit(run->performer.render, arrival, bytes_span(&note->records),
                          &run->render_error);
        *last_tick = note->tick;
        discard(note);
    }
    return run->render_error.status;
}

static enum status show_frame(struct realtime *realtime, int64_t last_us, int64_t now_us) {
    struct run *run = realtime->run;
    struct performer *performer = &run->performer;
    struct error *error = &run->render_error;
    int64_t due_us = last_us + SECOND_US / run->def->content->frame_rate;
    if (now_us - due_us > LATE_FRAME_US &&
        (performer_freeze(performer, due_us, error) ||
         render_freeze(performer->render, (struct freeze){due_us, now_us - due_us}, error)))
        return error->status;
    if (performer_freeze(performer, now_us, error) ||
        render_advance(performer->render, now_us, error) ||
        (performer->feedback.size && post(&realtime->feedback, 0, &performer->feedback, error)))
        return error->status;
    send_records(realtime, now_us, false);
    return STATUS_OK;
}

static void run_frames(struct realtime *realtime) {
    struct run *run = realtime->run;
    const struct content *content = run->def->content;
    struct arrival end = {-1, NEVER_US}; /* once the simulation has ended */
    int64_t last_tick = -1;
    submit_ticks(realtime, take(&realtime->ticks, NEVER_US), &last_tick);
    for (int64_t last_us = 0; !run->render_error.status && last_us < end.at_us;) {
        int64_t frame = tick_containing(last_us, content->frame_rate) + 1;
        clock_sleep_until(realtime->epoch_us + tick_start_us(frame, content->frame_rate));
        int64_t now_us = clock_now_us() - realtime->epoch_us;
        if (submit_ticks(realtime, NULL, &last_tick))
            break;
        if (end.tick < 0 && mailbox_is_spent(&realtime->ticks))
            end = (struct arrival){last_tick + 1,
                                   fixed_max(tick_start_us(last_tick + 1, content->tick_rate),
                                             realtime->ended_us - realtime->epoch_us)};
        realtime->gaps_us[realtime->gap_count++] = now_us - last_us;
        show_frame(realtime, last_us, fixed_min(now_us, end.at_us));
        run_show_progress(run, tick_containing(now_us, content->tick_rate));
        last_us = now_us;
    }
    if (!run->render_error.status)
        render_finish(run->performer.render, end, bytes_span(&run->expected), &run->render_error);
    send_records(realtime, run->render_error.status ? realtime->tape.shown_us : end.at_us, true);
}

static void empty(struct mailbox *mailbox) {
    for (struct note *note = NULL; (note = take(mailbox, 0));)
        discard(note);
    mailbox_destroy(mailbox);
}

enum status drive_realtime(struct run *run, struct error *error) {
    struct realtime realtime = {.run = run, .tape.recorder = run->recorder};
    pthread_t simulation;
    mailbox_init(&realtime.ticks);
    mailbox_init(&realtime.feedback);
    enum status status = thread_start(&simulation, run_simulation, &realtime, error);
    if (!status) {
        run_frames(&realtime);
        atomic_store(&realtime.abandoned, true);
        mailbox_close(&realtime.ticks);
        pthread_join(simulation, NULL);
    }
    empty(&realtime.ticks);
    empty(&realtime.feedback);
    return status;
}
