/* Gives a session random commands and stalls, for `troupe soak`. They depend only on the scenario,
 * the amounts and the seed.
 *
 * The stalls and the general commands are drawn before the session starts. The commands of a
 * scenario's `player` are drawn as it runs, so that they name the entities that exist then. */
#pragma once

#include "platform/file.h"
#include "runtime/session.h"

/* How many commands and stalls to spread over the first `span_us` of the session. */
struct chaos_def {
    int64_t commands, stalls, span_us;
    /* If it is set, this becomes an inputs file. Each command and stall is added to it before it
     * takes effect, so a session that crashes or hangs loses none. */
    const char *inputs_path;
};

/* Its members are private. Do not move it after chaos_start. */
struct chaos {
    struct chaos_def def;
    struct session_def *session;
    struct player *player;
    struct random random;
    const int64_t *times_us; /* of the commands */
    size_t given;
    struct file file;
    struct bytes lines;
    struct pool pool, command_pool;
};

/* Sets the `inputs`, `source` and `stalls` of a session that has its content and its seed. Release
 * `chaos` after the session has ended, or if this fails. */
enum status chaos_start(struct chaos *chaos, struct chaos_def def, struct session_def *session,
                        struct error *error);
void chaos_release(struct chaos *chaos);

struct stall chaos_draw_stall(struct random *random, int64_t at_us);
