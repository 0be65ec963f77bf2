/* The simulation's side of a live session: it takes commands from the desk, decides ticks, and
 * sends each to the recorder and the renderer. It has a thread of its own, or in lock step, runs in
 * the host's calls. */
#ifndef TROUPE_RUNTIME_LIVE_SIM_THREAD_H
#define TROUPE_RUNTIME_LIVE_SIM_THREAD_H

#include "runtime/driver.h"
#include "runtime/live/audio_thread.h"
#include "runtime/live/command_queue.h"

struct sim_thread {
    /* The renderer's side shares these. */
    struct mailbox ticks;    /* closing it hands the run's simulation and its error to the host */
    struct mailbox feedback; /* resyncs */
    bool threaded;

    struct run *run;
    struct command_queue *command_queue;
    struct audio_thread *ear;
    bool ends_when_idle;
    atomic_bool abandoned;
    pthread_t thread;
    pthread_mutex_t lock; /* held while the simulation changes, so that the host may read it */
    struct error broken;  /* under that lock: what has left it unreadable */
    struct tape tape;
    struct schedule stalls;
};

/* The run has started. It, the desk and the ear must outlive the ticker. */
void sim_thread_init(struct sim_thread *sim_thread, const struct live_def *def, struct run *run,
                     struct command_queue *command_queue, struct audio_thread *ear);
/* From now on it decides each tick when the desk's horizon reaches it. */
enum status sim_thread_start(struct sim_thread *sim_thread, struct error *error);
/* Only once `ticks` is closed. */
void sim_thread_release(struct sim_thread *sim_thread);

/* For a ticker with no thread: checks the commands that have been sent. */
void sim_thread_check(struct sim_thread *sim_thread);
/* Likewise: decides the next tick. False if there is none, and `ticks` is closed. */
bool sim_thread_decide(struct sim_thread *sim_thread);

/* The renderer has failed, and wants no more ticks. */
void sim_thread_abandon(struct sim_thread *sim_thread);
/* See live_visit_sim. */
enum status sim_thread_visit_sim(struct sim_thread *sim_thread, live_sim_visitor visit,
                                 void *context, struct error *error);

#endif
