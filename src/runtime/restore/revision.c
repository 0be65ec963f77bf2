/* Making a revision from edited files, or from a recording. */
#include "runtime/restore/revision.h"

#include "log/frame.h"
#include "record/reload.h"
#include "rules/rules.h"
#include "runtime/fingerprint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD_OVERHEAD_BYTES = 64, MOST_RELOAD_BYTES = 128 << 20 };

/* Takes over the content and the records. */
static enum status make(struct content *content, struct bytes *records, struct revision **revision,
                        struct error *error) {
    *revision = records->failed ? NULL : malloc(sizeof **revision);
    if (!*revision) {
        content_destroy(content);
        bytes_release(records);
        return error_no_memory(error);
    }
    (*revision)->content = content;
    (*revision)->records = *records;
    atomic_init(&(*revision)->holders, 1);
    return STATUS_OK;
}

/* If memory runs out they count as different, which costs only a copy of the level. */
static bool has_same_level(const struct content *a, const struct content *b) {
    return level_equal(a->level, b->level, &(bool){false});
}

bool revision_is_unchanged(const struct content *a, const struct content *b) {
    bool same = a->sources.count == b->sources.count;
    for (size_t i = 0; same && i < a->sources.count; i++)
        same = text_equal(a->sources.items[i].text, b->sources.items[i].text);
    return same && has_same_level(a, b);
}

static enum status check_edit(const struct content *edited, const char *scenario,
                              const struct content *first, struct error *error) {
    if (edited->tick_rate != first->tick_rate)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: its tick_rate is %" PRId64
                         ", but the session counts its time at %" PRId64
                         " ticks a second, and that cannot change",
                         scenario, edited->tick_rate, first->tick_rate);
    for (size_t i = 0; i < edited->sources.count; i++) {
        const struct source *source = &edited->sources.items[i];
        if (strlen(source->text) + strlen(source->name) > LOG_RECORD_LIMIT - RECORD_OVERHEAD_BYTES)
            return error_set(
                error, STATUS_BAD_INPUT,
                "%s: a file of over %d MiB cannot be loaded into a session in progress",
                source->name, LOG_RECORD_LIMIT >> 20);
    }
    struct source rules = {edited->rules_path, edited->rules.text};
    return rules.name ? rules_check(&rules, NULL, NULL, error) : STATUS_OK;
}

enum status revision_encode(const struct content *edited, const char *scenario,
                            const struct content *first, struct bytes *records,
                            struct error *error) {
    struct bytes level = {0};
    scenario = scenario ? scenario : edited->source.name;
    if (check_edit(edited, scenario, first, error))
        return error->status;
    struct reloaded_content recorded = {.about = {fingerprint_of(edited), scenario,
                                                  !has_same_level(edited, first),
                                                  edited->declared_invariants},
                                        .sources = {edited->sources.items, edited->sources.count}};
    if (recorded.about.has_level)
        level_encode(edited->level, &level);
    recorded.level = bytes_span(&level);
    reload_put(records, &recorded);
    records->failed |= level.failed;
    bytes_release(&level);
    if (records->size > MOST_RELOAD_BYTES)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: with its level it takes over %d MiB, too much to load into a "
                         "session in progress",
                         scenario, MOST_RELOAD_BYTES >> 20);
    return records->failed ? error_no_memory(error) : STATUS_OK;
}

enum status revision_create(struct content *edited, const char *scenario,
                            const struct content *first, struct revision **revision,
                            struct error *error) {
    struct bytes records = {0};
    *revision = NULL;
    if (!revision_encode(edited, scenario, first, &records, error))
        return make(edited, &records, revision, error);
    content_destroy(edited);
    bytes_release(&records);
    return error->status;
}

static enum status compile(const struct log_preamble *preamble,
                           const struct reloaded_content *recorded, struct revision **revision,
                           struct error *error) {
    struct content *content = NULL;
    struct bytes records = {0};
    if (content_restore_to_show(recorded->sources.items, recorded->sources.count,
                                recorded->about.has_level ? recorded->level : preamble->level,
                                &content, error))
        return error->status;
    if (content->tick_rate != preamble->header.tick_rate) {
        content_destroy(content);
        return error_set(error, STATUS_DAMAGED, "it has another tick rate");
    }
    reload_put(&records, recorded);
    return make(content, &records, revision, error);
}

enum status revision_read(const struct log_reader *reader, const struct record *records,
                          size_t count, struct revision **revision, struct error *error) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct reloaded_content recorded;
    *revision = NULL;
    enum status status = reload_get(records, count, &arena, &recorded, error);
    if (!status && recorded.sources.count)
        status = compile(log_reader_preamble(reader), &recorded, revision, error);
    pool_release(&pool);
    if (status != STATUS_BAD_INPUT && status != STATUS_DAMAGED)
        return status;
    return error_set(error, STATUS_DAMAGED, "%s: a scenario that it reloaded does not load: %s",
                     log_reader_name(reader), error->message);
}

enum status revision_decode(const struct log_reader *reader, struct span records,
                            struct revision **revision, struct error *error) {
    struct bytes list = {0};
    *revision = NULL;
    for (struct record record; !record_take(&records, &record);)
        if (reload_has_kind(record.kind))
            bytes_append(&list, &record, sizeof record);
    enum status status = list.failed
                             ? error_no_memory(error)
                             : revision_read(reader, (const void *)list.data,
                                             list.size / sizeof(struct record), revision, error);
    bytes_release(&list);
    return status;
}

struct revision *revision_retain(struct revision *revision) {
    if (revision)
        atomic_fetch_add(&revision->holders, 1);
    return revision;
}

void revision_release(struct revision *revision) {
    if (!revision || atomic_fetch_sub(&revision->holders, 1) > 1)
        return;
    content_destroy(revision->content);
    bytes_release(&revision->records);
    free(revision);
}

void revision_replace(struct revision **held, struct revision *next) {
    revision_retain(next);
    revision_release(*held);
    *held = next;
}
