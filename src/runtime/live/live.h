/* A live session follows its host's clock, returns cues a frame at a time, and takes commands while
 * it runs. `run --realtime`, `serve` and troupe.h are all hosts.
 *
 * Only one thread at a time may make these calls, except for those marked "any thread". Unless the
 * session is in lock step, only live_start, live_finish, live_visit_sim and live_query wait for the
 * simulation, a disk or a client. After live_save, a call may wait while the save copies what that
 * call needs.
 *
 *     live_start(&def, &live, &error);
 *     while (!live_frame(live, clock_now_us(), &frame, &error) && !frame.ended)
 *         apply frame.cues, and wait for the next frame;
 *     live_finish(live, &result, &error);
 */
#pragma once

#include "runtime/restore/revision.h"
#include "runtime/session.h"
#include "sim/query.h"
#include "state/world_state.h"

enum {
    LIVE_COMMAND_BYTES_LIMIT = 1 << 20,
    /* Limits on the commands whose receipts have not been taken, and on the bytes of the commands
       that still wait for their tick. */
    LIVE_PENDING_LIMIT = 65536,
    LIVE_PENDING_BYTES_LIMIT = 64 << 20,
    LIVE_STEP_LIMIT = 1000000,
    /* In thousandths. */
    LIVE_LEAST_SPEED = 10,
    LIVE_MOST_SPEED = 100000,
};

struct live;

/* How to start a session. Zero means the default, or none. The struct is copied, but what it points
 * to must outlive the session. */
struct live_def {
    /* Its `mode` is ignored. Without `ticks`, the session runs until it is stopped. With
     * `start` (see save_define) its clock starts where the snapshot's is. It cannot be a fork.
     * Nothing else may use its `store` until the session is finished. */
    struct session_def session;
    /* A recording to play instead of simulating. Only `session.stop` is then used, and nothing is
     * recorded. Nothing else may use the reader until the session is finished. */
    struct log_reader *recording;
    int64_t recording_number; /* in its store */

    /* With no sim thread, live_frame itself runs the ticks that are due, and their hooks. No tick
     * is ever late, however the host's clock moves. */
    bool lock_step;
    bool ends_when_idle; /* without `ticks`, end when a headless session would */
    bool paused;         /* from the start */

    /* Holds an outcome cue back until its command's receipt has been taken, or the session ends. */
    bool receipts_first;

    /* Called when there are receipts to take: on any thread, and with no lock held. It must not
     * block. It is not called after live_finish has returned. */
    void (*wake)(void *context);
    void *context;
};

struct live_about {
    const char *uid; /* 32 hex digits; "" if nothing is recorded or played */
    int64_t session; /* its number in the store, or 0 */
    int64_t tick_rate, frame_rate;
    bool is_playback;
};

/* Starts a session. Returns once the recording has begun and the first tick is ready to be shown,
 * unless that is not due yet. */
enum status live_start(const struct live_def *def, struct live **live, struct error *error);
/* Returns facts about the session, which last as long as the session. Any thread. */
const struct live_about *live_about(const struct live *live);
/* Asks for a clean end at the next tick, even while paused. Frames go on until one has `ended`.
 * Commands and reloads already sent still take effect. Any thread. */
void live_stop(struct live *live);
/* Stops the session if it has not ended, completes the recording, and frees it. No other call may
 * be under way. It fails if the session did; see session_run. Receipts not taken are lost. */
enum status live_finish(struct live *live, struct session_result *result, struct error *error);

/* Runs a whole session on the system's clock, for a host that wants only the recording. */
enum status live_run(const struct session_def *def, struct session_result *result,
                     struct error *error);

/* ---- Frames. */

struct live_cue {
    int64_t seq;           /* from 1, with no gaps, over all kinds */
    enum record_kind kind; /* RECORD_CUE, RECORD_AUDIO, RECORD_CHARACTER or RECORD_OUTCOME */
    /* The member that `kind` selects. Its type is `record_kinds[kind].type`. */
    union {
        const void *value;
        const struct cue *cue;
        const struct audio_cue *audio;
        const struct character_cue *character;
        const struct outcome_cue *outcome;
    };
};

struct live_op {
    int64_t tick;
    struct record record; /* left encoded, since few hosts want it; see record_get */
};

/* The simulation has changed to new content. */
struct live_reloaded {
    int64_t tick;                           /* as live_reload gave it */
    LIST_OF(struct adjustment) adjustments; /* what was done to make the world fit */
};

/* What a frame points to lasts until the next live_frame. */
struct live_frame {
    int64_t at_us; /* the session's clock; every renderer cue before it has been returned */
    int64_t tick;  /* that contains that time */
    /* In order. Audio and character cues may come some frames after their `at_us`, so that baking
     * acoustics delays no frame. In lock step they are never late. */
    LIST_OF(struct live_cue) cues;
    LIST_OF(struct live_op) ops; /* decided since the last frame */
    bool paused;                 /* and no step is under way */
    int64_t speed;               /* in thousandths */
    /* This is the last frame, and has all the remaining cues. Every command now has its receipt.
     * Later frames are empty. */
    bool ended;
    LIST_OF(struct live_reloaded) reloads; /* decided since the last frame */
};

/* Advances the session and gets the frame. `clock_us` is the host's clock, from any origin. The
 * first call starts the session's clock. Each later call adds (time since the last call) * speed,
 * or nothing if the host's clock went back. If the session has failed, this fails too, with a frame
 * that has `ended`. */
enum status live_frame(struct live *live, int64_t clock_us, struct live_frame *frame,
                       struct error *error);

/* ---- The pace. It changes no decision and is not recorded. Each call takes effect at the next
 * frame.
 */

/* Pauses or resumes. Commands sent during a pause are checked at once, and wait for the next tick.
 */
void live_pause(struct live *live, bool paused);
/* Runs on for that many more ticks, at the present speed, to the start of a tick; then pauses. */
enum status live_step(struct live *live, int64_t ticks, struct error *error);
enum status live_set_speed(struct live *live, int64_t thousandths, struct error *error);

/* ---- Commands. */

struct live_receipt {
    uint64_t ticket;
    int64_t input;      /* its number among all inputs, which outcomes give as `command` */
    int64_t tick;       /* in which it took effect */
    struct error error; /* if its status is set, the command was refused and changed nothing */
};

/* Queues a copy of one command, a JSON object with no `at`, for the next tick. The command is
 * checked against the names that exist by then. `ticket` is any number, and comes back in the
 * receipt. After success there is exactly one receipt: a refusal, or confirmation that the
 * command's tick is on disk (or has run, if nothing is recorded). Fails beyond a limit, in a
 * playback, and once the session is stopping. Any thread. */
enum status live_send(struct live *live, const char *json, size_t size, uint64_t ticket,
                      struct error *error);
/* Takes the next receipt, or returns false if there is none yet. Receipts come in the order sent,
 * except that a refusal may come early. Any thread. */
bool live_take_receipt(struct live *live, struct live_receipt *receipt);
/* Finds the ticket of the command with that input number. Returns false unless it is one of the
 * last LIVE_PENDING_LIMIT that were sent to this session and have run. Any thread. */
bool live_find_ticket(struct live *live, int64_t input, uint64_t *ticket);

/* ---- Saves. */

struct live_save;

/* Begins a save of the simulation's latest tick, and returns at once. The save has every command
 * that has a receipt, and no command or reload that comes after this call. A late simulation first
 * catches up with the clock, which waits for it for at most 0.2 s; if that is not enough, the save
 * is valid but its bytes are not those of `troupe save`. Fails in a playback, and if the session
 * has failed. The handle may outlive the session; free it with live_save_release. */
enum status live_save(struct live *live, struct live_save **save, struct error *error);
/* Returns whether live_save_wait would return at once. One thread at a time may make this call and
 * the next two with a handle; it need not be the session's. */
bool live_save_is_ready(struct live_save *save);
/* Waits for the save, which needs no further frame. Gives the bytes of the file, which last as long
 * as the handle, and the number of ticks that had run. It may be called again. */
enum status live_save_wait(struct live_save *save, struct span *file, int64_t *ticks,
                           struct error *error);
/* Waits for the save, and frees it. Accepts NULL. */
void live_save_release(struct live_save *save);

/* ---- New content. */

/* Changes to new content at the start of `*tick`: the first tick that neither the simulation nor
 * the clock has entered. It takes the place of an earlier reload in the same tick. Retains the
 * revision, whose `first` content must be `session.content`. A later frame has the outcome in
 * `reloads`. Commands sent from now on are checked against the new content; those that wait for the
 * same tick are checked again, and may be refused. Fails, and changes nothing, in a playback or if
 * the session will end before then. */
enum status live_reload(struct live *live, struct revision *revision, int64_t *tick,
                        struct error *error);
/* Returns the content of the last live_reload, or else that which the session started with; NULL in
 * a playback. It lasts until the next live_reload. */
const struct content *live_content(const struct live *live);

/* ---- Queries. */

/* The world as the cues up to `seq` leave it, at the last frame's time. The next frame's cues carry
 * on from it, with none missed or repeated. */
struct live_sample {
    int64_t seq, tick;
    struct world_sample world;
};

/* Samples the world as shown. Before the first frame of a new session the world is empty: the cast
 * comes as `spawn` cues. A session that starts from a snapshot has its world at once; its first
 * frame begins with that world as cues, up to `seq`. This call, live_sample_entity and live_dump
 * each return data that lasts until the next call of any of them, or of live_frame. */
enum status live_sample(struct live *live, struct live_sample *sample, struct error *error);
/* Samples one entity, at a cost that does not grow with the world. An entity that does not exist is
 * bad input. */
enum status live_sample_entity(struct live *live, const char *name, struct entity_sample *entity,
                               struct error *error);
/* Calls `visit` with the simulation between two ticks, waiting for a tick that is running. */
typedef enum status (*live_sim_visitor)(void *context, const struct sim *sim, struct error *error);
enum status live_visit_sim(struct live *live, live_sim_visitor visit, void *context,
                           struct error *error);
/* Answers a query (see sim_query), waiting for a tick that is running or due. The answer lasts only
 * while `take` runs. Fails in a playback. */
typedef enum status (*live_answer_taker)(void *context, const struct query_answer *answer,
                                         struct error *error);
enum status live_query(struct live *live, struct span json, live_answer_taker take, void *context,
                       struct error *error);
/* Returns whether a tick is running, so that those two would have to wait. */
bool live_is_deciding(const struct live *live);
/* Gets the renderer's queue as it is now. Unlike the command `dump`, this is not recorded. */
enum status live_dump(struct live *live, struct dump *dump, struct error *error);

/* Not for hosts: the records that wait for the next frame. The session's source (realtime.c or
 * playback.c) appends them; live.c turns them into cues and operations, and empties the buffers. */
struct frame_records {
    struct bytes shown;   /* the renderer's records and the audio's */
    struct bytes decided; /* for each tick with operations: its mark, operations and reload */
    int64_t at_us;        /* the session's clock */
    bool ended;
};
