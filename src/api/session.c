/* The sessions and frames of troupe.h, as a thin layer over runtime/live/. */
#include "api/api.h"
#include "content/limits.h"
#include "platform/file.h"
#include "runtime/fork.h"

#include <stdlib.h>
#include <string.h>

static const troupe_frame no_frame = {.ended = true};

static troupe_status check_session(troupe_session *session, troupe_error *out) {
    if (!session)
        return api_refuse(out, "the session is NULL");
    if (api_is_in_callback(&session->hook))
        return api_refuse(out, "a callback may not use its own session; a hook has the "
                               "troupe_hook_ functions");
    return TROUPE_OK;
}

troupe_status api_enter(troupe_session *session, troupe_error *out) {
    if (check_session(session, out))
        return TROUPE_BAD_INPUT;
    if (atomic_exchange(&session->busy, true))
        return api_refuse(out, "another thread is using the session");
    return TROUPE_OK;
}

troupe_status api_leave(troupe_session *session, enum status status, const struct error *error,
                        troupe_error *out) {
    atomic_store(&session->busy, false);
    return api_report(status, error, out);
}

static void print_line(void *context, const char *line) {
    troupe_session *session = context;
    api_begin_callback(&session->hook);
    session->print(session->hook.user, line);
    api_end_callback(&session->hook);
}

static enum status check_def(const troupe_session_def *def, struct error *error) {
    bool loads = def->load || def->load_bytes;
    if (!def->scenario && !def->text && !loads)
        return error_set(error, STATUS_BAD_INPUT,
                         "a session needs a scenario's path or its text, or a save");
    if ((def->load && def->load_bytes) || (def->load_size && !def->load_bytes))
        return error_set(error, STATUS_BAD_INPUT,
                         "give a save either as `load`, or as `load_bytes` and `load_size`");
    if (loads && (def->seed || def->has_seed))
        return error_set(error, STATUS_BAD_INPUT, "a loaded session keeps the save's seed");
    if (def->load && def->log && file_is_same(def->load, def->log))
        return error_set(error, STATUS_BAD_INPUT, "%s: this is also the save; log to another file",
                         def->log);
    if (def->duration_us < TROUPE_FOREVER || def->duration_us > LIMIT_TIME_US)
        return error_set(error, STATUS_BAD_INPUT,
                         "the duration must be from 0 to a year, or TROUPE_FOREVER");
    if (def->label && text_valid_prefix(def->label, strlen(def->label)) != strlen(def->label))
        return error_set(error, STATUS_BAD_INPUT, "the label must be UTF-8");
    return STATUS_OK;
}

static enum status define_new(troupe_session *session, const troupe_session_def *def,
                              struct session_def *defined, struct error *error) {
    if (api_compile(session, def->scenario, def->text, &session->content, error))
        return error->status;
    defined->content = session->content;
    defined->seed = def->seed || def->has_seed ? def->seed : session->content->seed;
    defined->ticks = session_ticks_for(session->content, session->content->duration_us);
    return STATUS_OK;
}

static enum status define_loaded(troupe_session *session, const troupe_session_def *def,
                                 struct session_def *defined, struct error *error) {
    struct content *edited = NULL;
    if (def->load ? save_load_file(def->load, &session->save, error)
                  : save_load("the save", (struct span){def->load_bytes, def->load_size},
                              &session->save, error))
        return error->status;
    if ((def->scenario || def->text) &&
        api_compile(session, def->scenario, def->text, &edited, error))
        return error->status;
    return save_define(&session->save, edited, defined->scenario, defined, error);
}

/* Sets what the session runs, and for how long. */
static enum status define(troupe_session *session, const troupe_session_def *def,
                          struct session_def *defined, struct error *error) {
    if (check_def(def, error) || api_keep_source(session, def->scenario, def->text, error) ||
        (def->load || def->load_bytes ? define_loaded : define_new)(session, def, defined, error))
        return error->status;
    if (def->duration_us)
        defined->ticks =
            session_ticks_for(defined->content, (struct maybe_int){def->duration_us > 0,
                                                                   fixed_max(def->duration_us, 0)});
    if (fork_ends_too_early(defined))
        return error_set(
            error, STATUS_BAD_INPUT,
            "the duration counts from the first session's start, and the save is already past it");
    return fork_check_edit(defined, error);
}

struct opening {
    troupe_session *session;
    const troupe_session_def *def;
};

static void open_session(void *context) {
    troupe_session *session = ((struct opening *)context)->session;
    const troupe_session_def *def = ((struct opening *)context)->def;
    struct pool *pool = &session->pool;
    struct error error;
    session->print = def->print;
    session->mesh_reader =
        (struct mesh_reader){.read_triangles = def->read_mesh, .user = def->user};
    struct live_def live = {.session = {.scenario = pool_copy_text(pool, def->scenario),
                                        .label = pool_copy_text(pool, def->label),
                                        .log_path = pool_copy_text(pool, def->log),
                                        .printer = {def->print ? print_line : NULL, session},
                                        .hooks = api_hooks(&session->hook, def)},
                            .lock_step = !def->threaded,
                            .ends_when_idle = def->ends_when_idle};
    if (define(session, def, &live.session, &error) ||
        api_open_store(def->database, def->log, def->scenario, &session->store, &error))
        pool_fail_with(pool, &error);
    live.session.store = session->store;
    session->first_content = live.session.content;
    if (live_start(&live, &session->live, &error))
        pool_fail_with(pool, &error);
    const struct live_about *about = live_about(session->live);
    session->about = (troupe_about){about->uid, about->session, live.session.seed, about->tick_rate,
                                    about->frame_rate};
}

static void destroy(troupe_session *session) {
    if (session->store)
        store_close(session->store);
    content_destroy(session->content);
    save_release(&session->save);
    pool_release(&session->brief_pool);
    pool_release(&session->pool);
    free(session);
}

troupe_status troupe_open(const troupe_session_def *def, troupe_session **session,
                          troupe_error *out) {
    troupe_session_def own;
    struct error error;
    if (!session)
        return api_refuse(out, "it needs a place for the session");
    *session = NULL;
    if (api_read_def(def, offsetof(troupe_session_def, text), &own, sizeof own, &error))
        return api_report(error.status, &error, out);
    troupe_session *made = calloc(1, sizeof *made);
    if (!made)
        return api_report(error_no_memory(&error), &error, out);
    made->brief.pool = &made->brief_pool;
    made->answer.pool = &made->pool;
    enum status status = pool_run(&made->pool, open_session, &(struct opening){made, &own}, &error);
    if (status)
        destroy(made);
    else
        *session = made;
    return api_report(status, &error, out);
}

troupe_status troupe_close(troupe_session *session, troupe_outcome *outcome) {
    struct session_result result = {0};
    struct error error = {0};
    troupe_error refusal;
    if (!session)
        return api_conclude(STATUS_OK, &error, 0, 0, outcome);
    if (api_enter(session, &refusal))
        return api_conclude(error_set(&error, STATUS_BAD_INPUT, "%s", refusal.message), &error, 0,
                            0, outcome);
    enum status status = live_finish(session->live, &result, &error);
    if (!status) {
        error = session->failure;
        status = error.status;
    }
    destroy(session);
    return api_conclude(status, &error, result.ticks, result.hash, outcome);
}

const troupe_about *troupe_session_about(const troupe_session *session) {
    return session ? &session->about : NULL;
}

struct framing {
    troupe_session *session;
    int64_t clock_us;
    const troupe_frame *frame;
};

static void take_receipts(troupe_session *session, troupe_frame *frame) {
    VEC(const troupe_receipt *) receipts = {0};
    for (struct live_receipt taken; live_take_receipt(session->live, &taken);) {
        troupe_receipt *receipt = arena_alloc(&session->brief, 1, sizeof *receipt);
        *receipt = (troupe_receipt){
            taken.ticket, (troupe_status)taken.error.status,
            taken.error.status ? api_text(&session->brief, taken.error.message) : "", taken.tick,
            taken.error.status ? 0 : taken.input};
        VEC_PUSH(&session->brief_pool, &receipts, receipt);
    }
    frame->receipts = receipts.items;
    frame->receipt_count = receipts.count;
}

static void copy_adjustments(troupe_session *session, const struct live_frame *live,
                             troupe_frame *frame) {
    VEC(const troupe_adjustment *) adjustments = {0};
    for (size_t i = 0; i < live->reloads.count; i++) {
        const struct live_reloaded *reload = &live->reloads.items[i];
        for (size_t k = 0; k < reload->adjustments.count; k++) {
            const struct adjustment *from = &reload->adjustments.items[k];
            troupe_adjustment *copy = arena_alloc(&session->brief, 1, sizeof *copy);
            *copy = (troupe_adjustment){reload->tick, from->kind, from->entity, from->interaction,
                                        from->text};
            VEC_PUSH(&session->brief_pool, &adjustments, copy);
        }
    }
    frame->adjustments = adjustments.items;
    frame->adjustment_count = adjustments.count;
}

static void make_frame(void *context) {
    struct framing *framing = context;
    troupe_session *session = framing->session;
    struct live_frame live;
    struct error error;
    if (live_frame(session->live, framing->clock_us, &live, &error))
        pool_fail_with(&session->brief_pool, &error);
    troupe_frame *frame = arena_alloc(&session->brief, 1, sizeof *frame);
    const troupe_cue **cues = arena_alloc(&session->brief, live.cues.count, sizeof(void *));
    for (size_t i = 0; i < live.cues.count; i++)
        cues[i] = api_cue(&session->brief, session->live, &live.cues.items[i]);
    *frame = (troupe_frame){.at_us = live.at_us,
                            .tick = live.tick,
                            .cues = cues,
                            .cue_count = live.cues.count,
                            .paused = live.paused,
                            .ended = live.ended};
    take_receipts(session, frame);
    copy_adjustments(session, &live, frame);
    framing->frame = frame;
}

troupe_status troupe_next_frame(troupe_session *session, int64_t clock_us,
                                const troupe_frame **frame, troupe_error *out) {
    if (!frame)
        return api_refuse(out, "it needs a place for the frame");
    *frame = &no_frame;
    if (api_enter(session, out))
        return TROUPE_BAD_INPUT;
    struct framing framing = {session, clock_us, &no_frame};
    pool_release(&session->brief_pool);
    session->brief = (struct arena){.pool = &session->brief_pool};
    /* Cues that were lost cannot be given again, so any failure is final. */
    if (!session->failure.status)
        pool_run(&session->brief_pool, make_frame, &framing, &session->failure);
    *frame = framing.frame;
    return api_leave(session, session->failure.status, &session->failure, out);
}

troupe_status troupe_send(troupe_session *session, const char *json, uint64_t ticket,
                          troupe_error *out) {
    struct error error;
    if (check_session(session, out))
        return TROUPE_BAD_INPUT;
    if (!json)
        return api_refuse(out, "the command is NULL");
    return api_report(live_send(session->live, json, strlen(json), ticket, &error), &error, out);
}

troupe_status troupe_stop(troupe_session *session, troupe_error *out) {
    if (check_session(session, out))
        return TROUPE_BAD_INPUT;
    live_stop(session->live);
    return TROUPE_OK;
}

troupe_status troupe_pause(troupe_session *session, bool paused, troupe_error *out) {
    if (api_enter(session, out))
        return TROUPE_BAD_INPUT;
    live_pause(session->live, paused);
    return api_leave(session, STATUS_OK, NULL, out);
}

troupe_status troupe_step(troupe_session *session, int64_t ticks, troupe_error *out) {
    struct error error;
    if (api_enter(session, out))
        return TROUPE_BAD_INPUT;
    return api_leave(session, live_step(session->live, ticks, &error), &error, out);
}

troupe_status troupe_set_speed(troupe_session *session, int64_t thousandths, troupe_error *out) {
    struct error error;
    if (api_enter(session, out))
        return TROUPE_BAD_INPUT;
    return api_leave(session, live_set_speed(session->live, thousandths, &error), &error, out);
}
