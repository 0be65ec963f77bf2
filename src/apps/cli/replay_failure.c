/* What a replay made of the recorded session's failure. */
#include "apps/cli/replay_failure.h"

#include "apps/cli/verdicts.h"

#include <inttypes.h>

static const char *const verdict_names[] = {
    [REPLAY_FAILS_AGAIN] = "same",
    [REPLAY_FAILS_OTHERWISE] = "other",
    [REPLAY_MENDED] = "mended",
    [REPLAY_FAILED_OUTSIDE] = "outside",
};

static void print_call(void *out, const char *call) {
    output_line(out, "    %s", call);
}

static void print_failure(struct output *out, const struct failure *failure) {
    output_line(out, "  %s", failure->error.message);
    verdicts_trace(failure, print_call, out);
}

void replay_failure_print(struct output *out, const struct replay_result *result) {
    const struct replay_failure *failure = &result->failure;
    int64_t tick = failure->recorded.tick;
    if (failure->verdict && result->divergence)
        output_text(out, "\n");
    if (failure->verdict == REPLAY_FAILS_AGAIN) {
        output_line(out, "It fails in the same way, at tick %" PRId64 ":", failure->replayed.tick);
        print_failure(out, &failure->replayed);
    } else if (failure->verdict == REPLAY_FAILS_OTHERWISE) {
        output_line(out, "It fails in another way, at tick %" PRId64 ":", failure->replayed.tick);
        print_failure(out, &failure->replayed);
        output_line(out, "The recorded failure, at tick %" PRId64 ", was:", tick);
        output_line(out, "  %s", failure->recorded.error.message);
    } else if (failure->verdict == REPLAY_MENDED) {
        output_line(out,
                    "With the same inputs it runs %" PRId64
                    " ticks, and the failure at tick %" PRId64 " is gone:",
                    failure->ticks_tried, tick);
        output_line(out, "  %s", failure->recorded.error.message);
    } else if (failure->verdict == REPLAY_FAILED_OUTSIDE) {
        output_line(out,
                    "The session then failed outside the simulation, so that is not replayed:");
        output_line(out, "  %s", failure->recorded.error.message);
    }
}

static json_t *failure_json(const struct failure *failure) {
    if (!failure->error.status)
        return json_null();
    return json_pack("{sI so so so so}", "tick", (json_int_t)failure->tick, "error",
                     cli_json_text(failure->error.message), "file",
                     cli_json_text(*failure->file ? failure->file : NULL), "line",
                     failure->line ? json_integer(failure->line) : json_null(), "traceback",
                     verdicts_trace_json(failure));
}

json_t *replay_failure_json(const struct replay_failure *failure) {
    if (!failure->verdict)
        return json_null();
    return json_pack("{ss so so}", "verdict", verdict_names[failure->verdict], "recorded",
                     failure_json(&failure->recorded), "replayed",
                     failure_json(&failure->replayed));
}
