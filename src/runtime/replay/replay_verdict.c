/* A replay's result as a status, and in a line. */
#include "base/text.h"
#include "runtime/replay/replay.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_VALUE_BYTES = 240 };

enum status replay_status(const struct replay_result *result) {
    if (replay_fails(result) || (result->divergence && result->failure.verdict != REPLAY_MENDED))
        return STATUS_FAILED;
    return result->outdated ? STATUS_OUTDATED : STATUS_OK;
}

static int fitting(const char *text, size_t most_bytes) {
    return (int)text_valid_prefix(text, strnlen(text, most_bytes));
}

void replay_describe(struct bytes *text, const struct replay_result *result) {
    if (replay_fails(result)) {
        const struct failure *replayed = &result->failure.replayed;
        bytes_printf(text, "tick %" PRId64 ": it fails %s: %s", replayed->tick,
                     result->failure.verdict == REPLAY_FAILS_AGAIN ? "in the same way"
                                                                   : "in another way",
                     replayed->error.message);
        return;
    }
    const struct divergence *found = replay_difference(result);
    const struct difference *first = found->differences.items;
    /* A path can be long, and the reasons must still fit in an error's message. */
    size_t most = result->outdated ? MOST_VALUE_BYTES : sizeof(struct error);
    bytes_printf(text, "tick %" PRId64 ": %s %s: recorded %.*s, replayed %.*s", found->tick,
                 first->entity ? first->entity : "the session", first->field,
                 fitting(first->recorded, most), first->recorded, fitting(first->replayed, most),
                 first->replayed);
    if (result->outdated)
        bytes_append_text(text, ". This is expected, since behaviour has changed on purpose.");
    for (size_t i = 0; i < result->reasons.count; i++)
        bytes_printf(text, " %s", result->reasons.items[i]);
}
