/* Why a session failed. */
#include "runtime/failure.h"

#include <string.h>

/* A file's name need not be UTF-8, but a recording's text must be. */
static void keep_text(char *kept, size_t room, const char *text) {
    size_t size = text ? strnlen(text, room - 1) : 0;
    if (size)
        memmove(kept, text, size);
    kept[size] = '\0';
    text_make_valid(kept);
}

void failure_set(struct failure *failure, const struct error *error, enum failure_place place,
                 int64_t tick, struct failure_site site) {
    *failure = (struct failure){.error.status = error->status,
                                .place = error_is_no_memory(error) ? FAILED_OUTSIDE : place,
                                .tick = tick,
                                .line = site.line,
                                .cause_at = strnlen(error->message, site.cause_at)};
    keep_text(failure->error.message, sizeof failure->error.message, error->message);
    keep_text(failure->file, sizeof failure->file, site.file);
    keep_text(failure->traceback, sizeof failure->traceback, site.traceback);
}

void failure_from_end(struct failure *failure, const struct end *end) {
    struct error error;
    error_set(&error, STATUS_FAILED, "%s", end->error);
    failure_set(failure, &error, (enum failure_place)end->failed_in,
                end->failed_in == FAILED_IN_STEP ? end->failed_tick : end->ticks,
                (struct failure_site){end->file, end->line, end->traceback, 0});
}

void failure_put_in_end(const struct failure *failure, struct end *end) {
    if (!failure->error.status)
        return;
    end->error = failure->error.message;
    end->failed_in = failure->place;
    end->file = *failure->file ? failure->file : NULL;
    end->failed_tick = failure->place == FAILED_IN_STEP ? failure->tick : 0;
    end->line = failure->line;
    end->traceback = *failure->traceback ? failure->traceback : NULL;
}

/* The renderer's messages are not compared. They count the waiting operations, which in real time
 * depends on chance. */
bool failure_is_same(const struct failure *recorded, const struct failure *replayed) {
    if (!replayed->error.status)
        return false;
    return (recorded->place == FAILED_IN_RENDERER && replayed->place == FAILED_IN_RENDERER) ||
           strstr(recorded->error.message, replayed->error.message + replayed->cause_at);
}
