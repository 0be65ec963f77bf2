/* Makes a save's file from a capture of a live session, on a thread of its own. realtime.c starts
 * it; the host holds it as the handle that live.h describes. */
#pragma once

#include "runtime/live/capture.h"
#include "runtime/live/live.h"
#include "runtime/live/sim_thread.h"

/* What a worker needs of its session. It must last until `workers` is 0. */
struct save_source {
    const struct session_def *def;
    const char *uid;
    /* Moves the capture along as a frame would, so that a save needs no frame. */
    void (*help)(void *context, struct capture *capture);
    void *context;
    struct sim_thread *sim_thread;
    atomic_int workers;
};

/* Retains the capture. */
enum status save_worker_start(struct save_source *source, struct capture *capture,
                              struct live_save **save, struct error *error);
