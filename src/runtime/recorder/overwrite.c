/* Deciding whether a recording may be written over.
 *
 * A headless session is determined by its scenario and its outside inputs: commands, hooks and
 * stalls. So the old log may be replaced if the new recording has all of those inputs, and the
 * scenario still exists. If that cannot be shown, the old log is kept. */
#include "runtime/recorder/overwrite.h"

#include "base/sort.h"
#include "nav/nav.h"
#include "platform/file.h"
#include "render/render.h"
#include "runtime/fingerprint.h"

#include <stdlib.h>
#include <string.h>

enum { COMPARED_BYTES = 1 << 14 };

/* What the new recording is made from. All zeroes is a file that is no recording. */
struct successor {
    const char *scenario, *parent_uid;
    int64_t first_tick, fork_tick;
    bool is_save;
    uint64_t content_hash;
    const struct input_history *history;
    struct commands commands; /* besides those of `history` */
    struct schedule stalls;   /* its `content` is NULL unless the inputs have stalls */
    int64_t tick_rate;
    struct log_reader *finished; /* the new recording itself, if it has been made already */
};

static int compare_inputs(const void *a, const void *b) {
    const struct recorded_input *first = a;
    const struct recorded_input *second = b;
    if (first->tick != second->tick)
        return first->tick < second->tick ? -1 : 1;
    return strcmp(first->json, second->json);
}

struct command_search {
    struct input_history *old;
    const struct successor *successor;
    int64_t first_tick;
    bool has_all;
};

static void search_commands(void *context) {
    struct command_search *search = context;
    const struct successor *successor = search->successor;
    struct pool *pool = &search->old->pool;
    VEC(struct recorded_input) given = {0};
    for (size_t i = 0; successor->history && i < successor->history->inputs.count; i++)
        VEC_PUSH(pool, &given, successor->history->inputs.items[i]);
    for (size_t i = 0; i < successor->commands.count; i++) {
        const struct command *command = &successor->commands.items[i];
        VEC_PUSH(
            pool, &given,
            (struct recorded_input){.tick = tick_at_or_after(command->at_us, successor->tick_rate),
                                    .json = command->json});
    }
    sort_items(given.items, given.count, sizeof *given.items, compare_inputs);
    for (size_t i = 0; i < search->old->inputs.count; i++) {
        const struct recorded_input *input = &search->old->inputs.items[i];
        if (input->origin != ORIGIN_RENDERER && input->tick >= search->first_tick &&
            !(given.count &&
              bsearch(input, given.items, given.count, sizeof *given.items, compare_inputs)))
            return;
    }
    search->has_all = true;
}

/* Checks the commands from `first_tick` on, but not resyncs, which the renderer asks for again. */
static bool gives_commands(const struct successor *successor, struct input_history *old,
                           int64_t first_tick) {
    struct command_search search = {old, successor, first_tick, false};
    struct error ignored;
    pool_run(&old->pool, search_commands, &search, &ignored);
    return search.has_all;
}

static bool gives_hooks(const struct input_history *history, const struct input_history *old) {
    for (size_t i = 0; i < old->hooks.count; i++)
        if (!history || i >= history->hooks.count ||
            history->hooks.items[i].tick != old->hooks.items[i].tick ||
            !span_equal(history->hooks.items[i].record, old->hooks.items[i].record))
            return false;
    return true;
}

static bool begins_with(const void *items, size_t count, const void *start, size_t start_count,
                        size_t item_size) {
    return !start_count || (start_count <= count && !memcmp(items, start, start_count * item_size));
}

static bool schedule_gives_stalls(struct schedule schedule, const struct input_history *old) {
    struct arrival due = {.tick = -1};
    for (size_t i = 0; i < old->arrivals.count; i++) {
        struct arrival late = old->arrivals.items[i];
        while (due.tick < late.tick && due.tick <= old->last.tick)
            due = schedule_arrival(&schedule, due.tick + 1);
        if (due.tick != late.tick || due.at_us != late.at_us)
            return false;
    }
    for (size_t i = 0; i < old->freezes.count; i++) {
        struct freeze freeze = {.at_us = -1};
        while (memcmp(&freeze, &old->freezes.items[i], sizeof freeze) != 0)
            if (!schedule_freeze(&schedule, NEVER_US, &freeze))
                return false;
    }
    return true;
}

static bool gives_stalls(const struct successor *successor, const struct input_history *old) {
    const struct input_history *history = successor->history;
    if (successor->stalls.content)
        return schedule_gives_stalls(successor->stalls, old);
    if (!history)
        return !old->arrivals.count && !old->freezes.count;
    return begins_with(history->arrivals.items, history->arrivals.count, old->arrivals.items,
                       old->arrivals.count, sizeof(struct arrival)) &&
           begins_with(history->freezes.items, history->freezes.count, old->freezes.items,
                       old->freezes.count, sizeof(struct freeze));
}

/* Returns whether the old scenario and its level still exist unchanged. Meshes cannot be read here.
 */
static bool has_same_content(const struct successor *successor, const struct log_preamble *old) {
    struct content *content = NULL;
    struct error ignored;
    if (successor->scenario && successor->content_hash == old->header.content_hash)
        return true;
    bool same = !file_check_plain(old->about.scenario, &ignored) &&
                !content_load(old->about.scenario, NULL, &content, &ignored) &&
                fingerprint_of(content) == old->header.content_hash;
    content_destroy(content);
    return same;
}

/* The scenario that is being run counts even if it has been edited, since editing it is normal. */
static bool has_scenario(const struct successor *successor, const struct log_preamble *old) {
    const char *scenario = old->about.scenario;
    if (successor->scenario &&
        (text_equal(scenario, successor->scenario) || file_is_same(scenario, successor->scenario)))
        return true;
    return has_same_content(successor, old);
}

/* Each function named why_ gives the reason to keep a recording, or NULL if it may go. */

static const char *why_unreadable(enum status status) {
    if (status == STATUS_NEWER)
        return "it is from a newer release";
    return status == STATUS_DAMAGED ? "it is truncated or damaged"
                                    : "it cannot be read as a recording";
}

static const char *why_by_header(const struct header *header) {
    if (header->realtime)
        return "it was recorded in real time";
    if (header->sequencer != SIM_VERSION || header->paths != NAV_VERSION ||
        header->hearing != HEARING_VERSION || header->renderer != RENDER_VERSION ||
        !text_equal(header->version, PACKAGE_VERSION))
        return "it is from another release";
    return NULL;
}

static const char *why_by_history(const struct successor *successor,
                                  const struct log_preamble *preamble, struct input_history *old) {
    const struct header *header = &preamble->header;
    /* A load needs only a save, so unlike a fork it does not show that the parent still exists. */
    bool has_start = header->parent && text_equal(header->parent, successor->parent_uid) &&
                     header->first_tick == successor->first_tick;
    if (header->first_tick && !(has_start && header->fork_tick == successor->fork_tick))
        return "it holds the state of a save";
    /* The parent holds all inputs before the fork. Only a session that was recorded again can have
     * reloads, hooks or stalls of its own after that. */
    bool has_parent = has_start && !header->extra_stalls;
    if (old->reloads.count && !has_parent)
        return "it holds a scenario that was reloaded";
    if (!gives_commands(successor, old, has_parent ? header->fork_tick : 0))
        return "it holds commands that its scenario does not give";
    if (!has_parent && !gives_hooks(successor->history, old))
        return "it holds what a host's hooks did";
    if (!has_parent && input_history_has_own_clock(header) && !gives_stalls(successor, old))
        return "it holds stalls that its scenario may not give";
    return has_scenario(successor, preamble) ? NULL : "its scenario has changed or is gone";
}

/* Whether two sessions of one scenario, seed and length ended differently. */
static bool diverges_from(struct log_reader *a, struct log_reader *b) {
    const struct header *first = &log_reader_preamble(a)->header;
    const struct header *second = &log_reader_preamble(b)->header;
    struct log_extent extents[2];
    struct error ignored;
    return first->content_hash == second->content_hash && first->seed == second->seed &&
           !log_reader_extent(a, &extents[0], &ignored) &&
           !log_reader_extent(b, &extents[1], &ignored) && extents[0].ticks == extents[1].ticks &&
           extents[0].end->hash != extents[1].end->hash;
}

static bool has_as_many_inputs(const struct input_history *a, const struct input_history *b) {
    return a->inputs.count == b->inputs.count && a->hooks.count == b->hooks.count &&
           a->arrivals.count == b->arrivals.count && a->freezes.count == b->freezes.count;
}

static const char *why_keep(const struct successor *successor, struct log_reader *reader) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    if (preamble->header.save)
        return successor->is_save ? NULL : "it is a save";
    const char *why = successor->is_save ? "it is a recording" : why_by_header(&preamble->header);
    if (why)
        return why;
    struct input_history old;
    struct error error;
    struct log_extent extent;
    if (input_history_load(reader, INT64_MAX, &old, &error) ||
        log_reader_extent(reader, &extent, &error))
        why = why_unreadable(error.status);
    else if (extent.end->error &&
             (extent.end->failed_in == FAILED_OUTSIDE || !has_same_content(successor, preamble)))
        why = "it holds a failure that may not come again"; /* needed to test a fix */
    else
        why = why_by_history(successor, preamble, &old);
    if (!why && successor->finished && has_as_many_inputs(successor->history, &old) &&
        diverges_from(successor->finished, reader))
        why = "the same session has now ended with another hash";
    input_history_release(&old);
    return why;
}

static const char *why_keep_from_file(const char *new_path, struct log_reader *old) {
    struct log_reader *reader = NULL;
    struct error ignored;
    if (log_reader_open_file(new_path, &reader, &ignored))
        return why_keep(&(struct successor){0}, old);
    const struct log_preamble *preamble = log_reader_preamble(reader);
    struct input_history history;
    input_history_load(reader, INT64_MAX, &history, &ignored); /* a failure errs towards keeping */
    const char *why = why_keep(&(struct successor){.scenario = preamble->about.scenario,
                                                   .parent_uid = preamble->header.parent,
                                                   .first_tick = preamble->header.first_tick,
                                                   .fork_tick = preamble->header.fork_tick,
                                                   .is_save = preamble->header.save,
                                                   .content_hash = preamble->header.content_hash,
                                                   .history = &history,
                                                   .finished = reader},
                               old);
    input_history_release(&history);
    log_reader_destroy(reader);
    return why;
}

/* True when a session is exported again, perhaps after it has run further. */
static bool file_begins_with(const char *path, const char *start_path) {
    FILE *whole = stream_open(path, "r");
    FILE *start = stream_open(start_path, "r");
    uint8_t a[COMPARED_BYTES];
    uint8_t b[COMPARED_BYTES];
    bool begins = whole && start;
    while (begins && !feof(start)) {
        size_t size = fread(a, 1, sizeof a, start);
        begins = !ferror(start) && fread(b, 1, size, whole) == size && !memcmp(a, b, size);
    }
    if (whole)
        (void)fclose(whole);
    if (start)
        (void)fclose(start);
    return begins;
}

static bool has_content(const char *path) {
    struct file_info file = file_inspect(path);
    return file.kind == FILE_PLAIN && file.size > 0;
}

static enum status move_aside(struct log_file **file, const char *why,
                              void (*notify)(const char *message), struct error *error) {
    struct bytes moved = {0};
    enum status status = log_file_move_aside(file, &moved, error);
    struct error notice;
    if (moved.size && notify) {
        const char *name = bytes_text(&moved);
        error_set(&notice, STATUS_OK, "moved %.*s to %s, since %s",
                  (int)(strrchr(name, '.') - name), name, name, why);
        notify(notice.message);
    }
    bytes_release(&moved);
    return status;
}

enum status overwrite_prepare_log(const struct session_def *def, struct log_file **file,
                                  struct error *error) {
    if (!has_content(def->log_path))
        return STATUS_OK;
    struct successor successor = {.scenario = session_scenario(def),
                                  .parent_uid = def->parent_uid,
                                  .first_tick = session_first_tick(def),
                                  .fork_tick = def->fork_tick,
                                  .content_hash = fingerprint_of(session_own_content(def)),
                                  .history = def->history,
                                  .commands = def->inputs,
                                  .tick_rate = def->content->tick_rate};
    if (def->stalls.count && !def->fork_tick)
        successor.stalls = (struct schedule){.content = def->content, .extra = def->stalls};
    struct log_reader *old = NULL;
    struct error unread;
    /* An unreadable file is kept too: it may be a recording that has lost its first bytes. */
    const char *why = log_reader_open_file(def->log_path, &old, &unread)
                          ? why_unreadable(unread.status)
                          : why_keep(&successor, old);
    log_reader_destroy(old);
    return why ? move_aside(file, why, def->notify, error) : STATUS_OK;
}

static bool is_named_as_log(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && text_equal_any_case(dot, ".trp");
}

enum status overwrite_prepare_rename(const char *new_path, const char *path,
                                     void (*notify)(const char *message), struct error *error) {
    if (!has_content(path))
        return STATUS_OK;
    struct log_reader *old = NULL;
    struct error unread;
    if (log_reader_open_file(path, &old, &unread) == STATUS_BAD_INPUT && !is_named_as_log(path))
        return STATUS_OK; /* an earlier result */
    struct log_file *file = NULL;
    enum status status = log_file_open(path, &file, error);
    if (!status && !file_begins_with(new_path, path)) {
        const char *why = old ? why_keep_from_file(new_path, old) : why_unreadable(unread.status);
        status = why ? move_aside(&file, why, notify, error) : STATUS_OK;
    }
    log_reader_destroy(old);
    struct error ignored;
    enum status closed = log_file_close(file, status ? &ignored : error);
    return status ? status : closed;
}
