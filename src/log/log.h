/* A recording as zstd frames: writing it, and reading it back a tick at a time. */
#ifndef TROUPE_LOG_LOG_H
#define TROUPE_LOG_LOG_H

#include "record/record.h"

/* What differs between two runs of one scenario. It lives in a skippable frame, so that their
 * decompressed logs are equal. */
struct log_about {
    const char *uid;        /* 32 hex digits */
    const char *started_at; /* ISO 8601, UTC */
    const char *label;      /* or NULL */
    const char *scenario;   /* its path as given */
};

/* Whole frames, as they are to be stored. */
struct log_frame {
    struct span bytes;
    bool level; /* it holds the level and nothing else, so a database can keep it once */
};

struct log_sink {
    enum status (*write)(void *context, const struct log_frame *frame, struct error *error);
    void *context;
};

struct log_writer;

/* Writes the about frame and the preamble (encoded records: header, fields, sources, level), and
 * closes their frames. After any failure, only log_writer_destroy may be called. */
enum status log_writer_create(const struct log_about *about, struct span preamble,
                              struct log_sink sink, struct log_writer **writer,
                              struct error *error);
/* Appends whole encoded records. If they begin with a keyframe record, it starts a frame and goes
 * into the index. */
enum status log_writer_append(struct log_writer *writer, struct span records, struct error *error);
/* Closes the open frame, if there is one. */
enum status log_writer_flush(struct log_writer *writer, struct error *error);
/* Writes the end record and the index. */
enum status log_writer_finish(struct log_writer *writer, const struct end *end,
                              struct error *error);
void log_writer_destroy(struct log_writer *writer);

/* A log's bytes, in a file or a database. A read is short only at the end. */
struct log_source {
    const char *name; /* for messages */
    uint64_t size;
    enum status (*read)(void *context, uint64_t offset, void *buffer, size_t size, size_t *got,
                        struct error *error);
    void (*close)(void *context);
    void *context;
};

struct log_preamble {
    struct log_about about;
    struct header header;
    LIST_OF(struct field_record) fields;
    LIST_OF(struct source) sources; /* at least one */
    struct span level;
};

/* The records up to and including a tick's mark; or, in the last batch, the end record. They last
 * until the next read. */
struct log_batch {
    LIST_OF(struct record) records;
    struct mark mark;      /* ticks only rise from batch to batch */
    const struct end *end; /* NULL in all but the last batch, which has no mark */
};

struct log_reader;

/* Takes the source over, and closes it even on failure. What is no recording at all is bad input.
 */
enum status log_reader_create(struct log_source source, struct log_reader **reader,
                              struct error *error);
enum status log_reader_open_file(const char *path, struct log_reader **reader, struct error *error);
/* Takes the buffer over, and leaves `*log` empty. */
enum status log_reader_open_memory(const char *name, struct bytes *log, struct log_reader **reader,
                                   struct error *error);
const struct log_preamble *log_reader_preamble(const struct log_reader *reader);
/* Gives only what checksums have vouched for, and STATUS_DAMAGED where that runs out before the end
 * record. */
enum status log_reader_next(struct log_reader *reader, struct log_batch *batch,
                            struct error *error);
/* STATUS_DAMAGED if damage has been met after the end record, such as a cut index or stray bytes.
 * That loses nothing, so log_reader_next does not report it. */
enum status log_reader_late_damage(const struct log_reader *reader, struct error *error);
/* Goes to the last keyframe at or before `tick`, so that the next batch is that keyframe and its
 * tick's mark, and gives its tick. If there is none, goes back to the first tick and gives -1. */
enum status log_reader_seek(struct log_reader *reader, int64_t tick, int64_t *keyframe_tick,
                            struct error *error);
/* Goes back to the first tick. */
enum status log_reader_rewind(struct log_reader *reader, struct error *error);

struct log_extent {
    int64_t ticks;         /* one more than the last tick; with damage, than the last good one */
    const struct end *end; /* NULL if it is lost; it lasts as long as the reader */
};

/* How far the session went, without losing the reader's place. It reads only the index if that is
 * good and no damage has been met. Otherwise it scans the log, once, and with STATUS_DAMAGED still
 * fills in `extent`. */
enum status log_reader_extent(struct log_reader *reader, struct log_extent *extent,
                              struct error *error);
/* Its source's. */
const char *log_reader_name(const struct log_reader *reader);
void log_reader_destroy(struct log_reader *reader);

#endif
