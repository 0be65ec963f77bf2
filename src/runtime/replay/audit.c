/* Running a session in each variant, and comparing the logs. */
#include "runtime/replay/replay.h"

#include "log/file.h"

/* How many times a session is restored, or loses its caches. In a short session it is every
 * tick. */
enum { DISTURBANCES = 200 };

static const struct audit_variant {
    const char *name, *description;
    enum session_mode mode;
    bool restores, drops_caches;
    int64_t frame_rate;
} reference = {.mode = SESSION_SINGLE},
  variants[] = {
      {"again", "a second run in the same process", SESSION_SINGLE, false, false, 0},
      {"threads", "three threads instead of one", SESSION_THREADED, false, false, 0},
      {"snapshots", "restored from snapshots along the way", SESSION_SINGLE, true, false, 0},
      {"caches", "with cold caches along the way", SESSION_SINGLE, false, true, 0},
      {"slow frames", "at 7 frames a second", SESSION_THREADED, false, false, 7},
      {"fast frames", "at 144 frames a second", SESSION_THREADED, false, false, 144},
};

static enum status record(const struct session_def *plain, const struct audit_variant *variant,
                          struct bytes *log, struct error *error) {
    struct content content = *plain->content;
    struct session_def def = *plain;
    int64_t every = fixed_max(def.ticks.value / DISTURBANCES, 1);
    content.frame_rate = variant->frame_rate ? variant->frame_rate : content.frame_rate;
    def.content = &content;
    def.mode = variant->mode;
    def.restore_every = variant->restores ? every : 0;
    def.drop_caches_every = variant->drops_caches ? every : 0;
    def.sink = log_memory_sink(log);
    struct session_result result;
    log->size = 0;
    return session_run(&def, &result, error);
}

/* The reader gets a copy, since the reference run is read again for every variant. */
static enum status open_copy(const char *name, const struct bytes *log, struct log_reader **reader,
                             struct error *error) {
    struct bytes copy = {0};
    bytes_append(&copy, log->data, log->size);
    return copy.failed ? error_no_memory(error)
                       : log_reader_open_memory(name, &copy, reader, error);
}

static enum status compare(const struct bytes *first, const struct bytes *other, struct diff *diff,
                           struct error *error) {
    struct log_reader *a = NULL;
    struct log_reader *b = NULL;
    if (open_copy("the first run", first, &a, error))
        return error->status;
    enum status status = open_copy("the other run", other, &b, error);
    if (!status) {
        status = diff_logs(a, b, diff, error);
        log_reader_destroy(b);
    }
    log_reader_destroy(a);
    return status;
}

enum status audit_run(const struct session_def *def,
                      void (*report)(void *context, const struct audit_finding *finding),
                      void *context, struct error *error) {
    struct bytes first = {0};
    struct bytes other = {0};
    enum status status = record(def, &reference, &first, error);
    for (size_t i = 0; !status && i < COUNT_OF(variants); i++) {
        struct audit_finding finding = {.name = variants[i].name,
                                        .description = variants[i].description};
        status = record(def, &variants[i], &other, error);
        if (status)
            error_set(error, status, "%s: %s", variants[i].description, error->message);
        else
            status = compare(&first, &other, &finding.diff, error);
        if (!status)
            report(context, &finding);
        divergence_destroy(finding.diff.divergence);
    }
    bytes_release(&first);
    bytes_release(&other);
    return status;
}
