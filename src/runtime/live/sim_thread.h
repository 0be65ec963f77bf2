/* The simulation's side of a live session, which realtime.c starts. It takes commands from the
 * command queue, runs ticks, and sends each tick to the recorder and the renderer. It has a thread
 * of its own, except in lock step, where the host's calls run it. */
#pragma once

#include "runtime/driver.h"
#include "runtime/live/audio_thread.h"
#include "runtime/live/command_queue.h"

struct sim_thread {
    /* The renderer's side also uses these four. */
    /* For the renderer: ticks, and between them captures, as attachments. Once it is closed, the
     * renderer's side owns `run`. */
    struct mailbox ticks;
    struct mailbox feedback; /* the renderer's requests to resync */
    bool threaded;
    struct capture *last; /* of the end; set, if at all, before the command queue ends */

    struct session_run *run;
    struct command_queue *command_queue;
    struct audio_thread *audio_thread;
    bool ends_when_idle;
    atomic_bool abandoned;
    struct thread thread;
    struct mutex lock;      /* held while the simulation is used, so that the host may query it */
    struct error broken;    /* guarded by `lock`: the failure that left the simulation unreadable */
    struct list unfinished; /* guarded by `lock`: captures whose `rest` has yet to be written */
    atomic_int waiting;     /* threads that want `lock` and go before a save's worker */
    struct sim *opening;    /* guarded by `lock`: answers queries before the first tick, or NULL */
    atomic_bool is_deciding;
    struct outbox outbox;
    struct schedule stalls;
    struct request_server server;
    int64_t reloaded_us; /* the start of the last tick that reloaded, or -1 */
};

/* `run` must have started. `run`, `command_queue` and `audio_thread` must outlive `self`. */
void sim_thread_init(struct sim_thread *self, const struct live_def *def, struct session_run *run,
                     struct command_queue *command_queue, struct audio_thread *audio_thread);
/* Starts the thread, which runs each tick when the command queue's horizon reaches it. */
enum status sim_thread_start(struct sim_thread *self, struct error *error);
/* Returns when the next tick is due. Only for use before the thread starts. */
int64_t sim_thread_due_us(const struct sim_thread *self);
/* Call it only after `ticks` has been closed. */
void sim_thread_release(struct sim_thread *self);

/* Checks the commands that have been sent. Only for use without a thread. */
void sim_thread_check(struct sim_thread *self);
/* Posts the captures that saves have asked for. Only for use without a thread. */
void sim_thread_serve_saves(struct sim_thread *self);
/* Runs the next tick. If there is none, closes `ticks` and returns false. Only for use without a
 * thread. */
bool sim_thread_decide(struct sim_thread *self);

/* Finishes the simulation's part of a posted capture. It holds up a tick for a moment at most. Any
 * thread may call it. */
void sim_thread_finish_part(struct sim_thread *self, struct capture *capture);

/* Stops the simulation, because the renderer has failed. */
void sim_thread_abandon(struct sim_thread *self);
/* See live_visit_sim. */
enum status sim_thread_visit_sim(struct sim_thread *self, live_sim_visitor visit, void *context,
                                 struct error *error);
/* See live_query. */
enum status sim_thread_query(struct sim_thread *self, struct span json, live_answer_taker take,
                             void *context, struct error *error);
