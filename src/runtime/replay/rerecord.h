/* Recording a session again from its recorded inputs, with this release's behaviour.
 *
 * The new session is headless. It has the original's seed, length, label and commands, each at its
 * tick, and the original's late ticks and freezes if its scenario does not give them. It is no
 * fork: it names no parent, and need not reach any of the original's states. */
#ifndef TROUPE_RUNTIME_REPLAY_RERECORD_H
#define TROUPE_RUNTIME_REPLAY_RERECORD_H

#include "runtime/session.h"

/* A recorded command that the scenario no longer accepts. */
struct left_out {
    int64_t tick;
    const char *command, *reason;
};

struct rerecording {
    struct session_def def; /* the caller says where it is to be recorded, and runs it */
    VEC(struct left_out) left_out;
    bool original_failed;
    struct error damage; /* of the original; the new session ends where that begins */

    struct content *recorded;
    struct input_history past;
};

/* `edited`, if not NULL, takes the place of the recorded scenario. The original's resyncs are kept
 * before `same_ticks`, up to which its replay is the same; from there the renderer asks for its
 * own. The reader must outlive the rerecording, which must be released whatever the result. */
enum status rerecord_prepare(struct log_reader *reader, const struct content *edited,
                             int64_t same_ticks, struct rerecording *rerecording,
                             struct error *error);
/* How many recorded calls of the host's C hooks the new session did not do again in full. */
size_t rerecord_lost_hook_calls(const struct rerecording *rerecording,
                                const struct session_result *result);
void rerecord_release(struct rerecording *rerecording);

#endif
