/* Logs built by hand, for tests. */
#pragma once

#include "log/file.h"
#include "record/field.h"

enum { SAMPLE_KEYFRAME_TICKS = 10 };

#define SAMPLE_UID "0123456789abcdef0123456789abcdef"
#define SAMPLE_HEADER                                                                              \
    ((struct header){                                                                              \
        .format = RECORD_FORMAT_VERSION, .version = "0", .tick_rate = 10, .frame_rate = 20})

struct sample {
    struct log_writer *writer;
    struct bytes log;
    struct bytes content; /* what `log` should decompress to */
    size_t preamble_size;
    struct bytes pending; /* put records here, then call sample_append or sample_mark */
};

/* `fields` is the encoded field table; NULL for this release's. */
void sample_begin(struct sample *sample, struct header header, const struct bytes *fields,
                  struct span level);
void sample_append(struct sample *sample);
void sample_mark(struct sample *sample, int64_t tick, uint64_t hash);
void sample_end(struct sample *sample, int64_t ticks);
/* A whole log in which operation n + 1 puts ann at x = n metres in tick n, and starts 25 ms late.
 * Every tenth tick has a keyframe. */
void sample_walk(struct sample *sample, int64_t ticks);
void sample_release(struct sample *sample);

/* A change or saved record with one cell; or with none, if `type` is NULL. */
void sample_put_cell(struct bytes *out, enum record_kind kind, struct change change, unsigned field,
                     const struct type *type, const void *value);
/* Reads a copy of the bytes. */
enum status sample_open(struct span log, struct log_reader **reader, struct error *error);
/* One frame, as the zstd tool makes it. */
struct bytes sample_compress(struct span content);
