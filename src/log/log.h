/* The log: a recording stored as zstd frames. The recorder writes it, and everything that examines
 * a session reads it back a tick at a time. docs/log-format.md describes the bytes. */
#pragma once

#include "record/record.h"

/* Facts that differ between two runs of one scenario. They are in a skippable frame, so that the
 * runs' decompressed logs are equal. */
struct log_about {
    const char *uid;        /* 32 hex digits */
    const char *started_at; /* ISO 8601, UTC */
    const char *label;      /* or NULL */
    const char *scenario;   /* its path as given */
};

/* Whole frames, as they are to be stored. */
struct log_frame {
    struct span bytes;
    bool level; /* the frame holds only the level, so a database can store it once */
};

struct log_sink {
    enum status (*write)(void *context, const struct log_frame *frame, struct error *error);
    void *context;
};

struct log_writer;

/* Creates a writer, and writes the about frame and the preamble (encoded records: header, fields,
 * sources, level). After any of the writer's calls fails, only log_writer_destroy may be called. */
enum status log_writer_create(const struct log_about *about, struct span preamble,
                              struct log_sink sink, struct log_writer **writer,
                              struct error *error);
/* Appends whole encoded records. If the first is a keyframe record, it starts a new frame and is
 * added to the index. */
enum status log_writer_append(struct log_writer *writer, struct span records, struct error *error);
/* Compresses and writes the open frame, if there is one. */
enum status log_writer_flush(struct log_writer *writer, struct error *error);
/* ---- A checkpoint is a snapshot that lets a restore skip most of a long log. It is in a
 * skippable frame, so it is no part of the decompressed log, and the log is whole without it. */

/* Notes the place from which to read on after a checkpoint for `ticks`. Call it when the records of
 * all the ticks before `ticks`, and of no later tick, have been appended. */
enum status log_writer_cut(struct log_writer *writer, int64_t ticks, struct error *error);
/* Compresses and writes a checkpoint, after all that has been appended. Does nothing if the last
 * cut was not for `ticks`, or if the state is empty or over 1 GiB. */
enum status log_writer_checkpoint(struct log_writer *writer, int64_t ticks, struct span state,
                                  struct error *error);
/* Writes the end record and the index. */
enum status log_writer_finish(struct log_writer *writer, const struct end *end,
                              struct error *error);
void log_writer_destroy(struct log_writer *writer);

/* Where a log's bytes come from: a file or a database. A read is short only at the end. */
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

/* The records up to and including a tick's mark, or in the last batch, the end record. They last
 * until the next read. */
struct log_batch {
    LIST_OF(struct record) records;
    struct mark mark;      /* ticks only rise from batch to batch */
    const struct end *end; /* NULL in all but the last batch, which has no mark */
};

struct log_reader;

/* Creates a reader that owns the source, and closes the source on failure. A source that is not a
 * recording is bad input. */
enum status log_reader_create(struct log_source source, struct log_reader **reader,
                              struct error *error);
enum status log_reader_open_file(const char *path, struct log_reader **reader, struct error *error);
/* Creates a reader that owns the buffer, and leaves `*log` empty. */
enum status log_reader_open_memory(const char *name, struct bytes *log, struct log_reader **reader,
                                   struct error *error);
const struct log_preamble *log_reader_preamble(const struct log_reader *reader);
/* Reads the next batch, whose records have all passed a checksum. Returns STATUS_DAMAGED if the
 * good data ends before the end record. */
enum status log_reader_next(struct log_reader *reader, struct log_batch *batch,
                            struct error *error);
/* Returns STATUS_DAMAGED if damage has been met after the end record, such as a cut index or stray
 * bytes. Such damage loses nothing, so log_reader_next does not report it. */
enum status log_reader_late_damage(const struct log_reader *reader, struct error *error);
/* Moves to the last keyframe at or before `tick`, and sets `*keyframe_tick`. The next batch is that
 * keyframe and its tick's mark. If there is no such keyframe, rewinds and sets first_tick - 1.
 * That is the tick of a loaded log's opening, or else -1. */
enum status log_reader_seek(struct log_reader *reader, int64_t tick, int64_t *keyframe_tick,
                            struct error *error);
/* Finds the last whole checkpoint that has run at most `most_ticks` ticks, appends its state, sets
 * `*ticks`, and moves to its cut. If there is none, rewinds and sets 0. It searches back from the
 * end, so it needs no index and decodes no earlier frame. */
enum status log_reader_seek_checkpoint(struct log_reader *reader, int64_t most_ticks,
                                       int64_t *ticks, struct bytes *state, struct error *error);
/* Moves back to the first tick. */
enum status log_reader_rewind(struct log_reader *reader, struct error *error);

struct log_extent {
    int64_t ticks;         /* the last tick + 1; with damage, the last good tick + 1 */
    const struct end *end; /* NULL if it is lost; it lasts as long as the reader */
};

/* Finds how far the session went, without moving the reader. Reads only the index if that is good
 * and no damage has been met. Otherwise scans the log, once. With STATUS_DAMAGED, `extent` is still
 * filled in. */
enum status log_reader_extent(struct log_reader *reader, struct log_extent *extent,
                              struct error *error);
/* Returns the source's name, for messages. */
const char *log_reader_name(const struct log_reader *reader);
void log_reader_destroy(struct log_reader *reader);
