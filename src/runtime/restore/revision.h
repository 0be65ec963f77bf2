/* A revision is content that replaces a session's own from some tick on. The simulation, the
 * renderer and audio change to it at different moments, and each holds it for as long as it needs
 * it. Any thread may retain or release one. */
#pragma once

#include "content/content.h"
#include "log/log.h"

#include <stdatomic.h>

struct revision {
    struct content *content;
    struct bytes records; /* as they are logged; see record/reload.h */
    atomic_int holders;
};

/* Makes a revision of a session whose preamble has the content `first`. It takes over `edited`,
 * even on failure. `scenario` is the path as given. An edit that no session could change to is bad
 * input: another tick rate, rules that do not compile, or a file too large to record. */
enum status revision_create(struct content *edited, const char *scenario,
                            const struct content *first, struct revision **revision,
                            struct error *error);
/* Checks the edit in the same way, and only appends the records that such a revision would have. */
enum status revision_encode(const struct content *edited, const char *scenario,
                            const struct content *first, struct bytes *records,
                            struct error *error);
/* Compiles the reload among one tick's records. Sets NULL if there is none. */
enum status revision_read(const struct log_reader *reader, const struct record *records,
                          size_t count, struct revision **revision, struct error *error);
/* Does the same for encoded records, such as another revision's. */
enum status revision_decode(const struct log_reader *reader, struct span records,
                            struct revision **revision, struct error *error);

/* These three accept NULL. revision_retain returns its argument. */
struct revision *revision_retain(struct revision *revision);
void revision_release(struct revision *revision);
/* Releases `*held`, and holds `next` in its place. */
void revision_replace(struct revision **held, struct revision *next);

/* Returns whether two contents have the same files, to the byte, and the same level. */
bool revision_is_unchanged(const struct content *a, const struct content *b);
