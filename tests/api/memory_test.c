/* Every allocation of a small session fails in turn. The linker sends the project's own calls of
 * the allocator through here, and Jansson is told to use it too. */
#include "api/hosts.h"
#include "render/reel.h"
#include "runtime/sessions.h"

#include <errno.h>
#include <jansson.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* The allocation that takes it to 0 fails. At 0, nothing is counted. */
static atomic_long countdown;

static bool fails(void) {
    long left = atomic_load_explicit(&countdown, memory_order_relaxed);
    while (left && !atomic_compare_exchange_weak(&countdown, &left, left - 1)) {
    }
    if (left == 1)
        errno = ENOMEM;
    return left == 1;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
 */
#define WRAP(type, name, parameters, arguments)                                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return fails() ? NULL : __real_##name arguments;                                           \
    }
WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
WRAP(char *, strdup, (const char *text), (text))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

/* A refused command is as good as an error: the host has been told. */
static troupe_status take_frame(troupe_session *session, int64_t clock_us, bool *ended,
                                struct bytes *cues, troupe_error *error) {
    const troupe_frame *frame = NULL;
    const char *json = NULL;
    troupe_status status = troupe_next_frame(session, clock_us, &frame, error);
    for (size_t i = 0; !status && i < frame->cue_count; i++)
        if (!(status = troupe_cue_json(session, frame->cues[i], &json, error)))
            bytes_append_text(cues, json);
    for (size_t i = 0; !status && i < frame->receipt_count; i++)
        if ((status = frame->receipts[i]->status))
            (void)snprintf(error->message, sizeof error->message, "%s",
                           frame->receipts[i]->message);
    *ended = frame->ended;
    return status;
}

static troupe_status play(const troupe_session_def *def, struct bytes *cues,
                          troupe_outcome *outcome) {
    troupe_session *session = NULL;
    const troupe_state *state = NULL;
    troupe_error error;
    troupe_status status = troupe_open(def, &session, &error);
    bool ended = false;
    cues->size = 0;
    if (!status)
        status =
            troupe_send(session, "{\"ui\": \"more than Jansson first has room for\"}", 1, &error);
    for (int64_t count = 0; !status && !ended; count++) {
        REQUIRE(count < 100, "the session does not end");
        status = take_frame(session, count * 400000, &ended, cues, &error);
        if (!status && (count == 1 || count == 2))
            status = troupe_read_state(session, count == 1 ? TROUPE_SHOWN : TROUPE_DECIDED, &state,
                                       &error);
    }
    troupe_status closed = troupe_close(session, outcome);
    if (!closed && status)
        memcpy(outcome->message, error.message, sizeof outcome->message);
    return closed ? closed : status;
}

/* A sanitizer spends long on Lua's one large block, so there a session with Lua is only sampled. */
#ifndef __has_feature
#define __has_feature(name)                                                                        \
    0 /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)                          \
       */
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||                               \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
enum { LUA_STRIDE = 17 };
#else
enum { LUA_STRIDE = 1 };
#endif

/* Either the host is told, or the failure made no difference. */
TEST_EACH(a_failed_allocation_is_an_error, 2) {
    long stride = index ? LUA_STRIDE : 1;
    troupe_session_def def = hosts_def();
    scratch_write("rules.lua", "function on_hear(a) command{turn = a, to = 'ann'} end\n");
    def.scenario = scratch_path("game.yaml");
    def.text =
        scratch_printf("%s%s\n", hosts_scenario, index ? "rules: rules.lua" : "listener: bob");
    def.log = "/dev/null";
    def.duration_us = 1000000;
    struct bytes expected_cues = {0};
    struct bytes cues = {0};
    troupe_outcome expected;
    troupe_outcome outcome;
    json_set_alloc_funcs(malloc, free);
    REQUIRE(!play(&def, &expected_cues, &expected), "%s", expected.message);
    bytes_reserve(&cues, 2 * expected_cues.size);
    long errors = 0;
    for (long nth = 1, left = 0; !left; nth += stride) {
        atomic_store(&countdown, nth);
        troupe_status status = play(&def, &cues, &outcome);
        left = atomic_exchange(&countdown, 0);
        errors += status != TROUPE_OK;
        if (status)
            REQUIRE(status == TROUPE_FAILED && strstr(outcome.message, "memory"),
                    "allocation %ld gave status %d: %s", nth, status, outcome.message);
        else
            REQUIRE(outcome.hash == expected.hash &&
                        span_equal(bytes_span(&cues), bytes_span(&expected_cues)),
                    "allocation %ld changed the session unnoticed", nth);
    }
    ck_assert_int_gt(errors, 400 / stride);
    bytes_release(&cues);
    bytes_release(&expected_cues);
}

TEST(a_failed_allocation_in_a_renderers_restore_reload_or_save_is_an_error) {
    struct content *content = sessions_compile(reel_random_scenario(1, NULL));
    struct content *edited = sessions_compile("troupe: 1\ntick_rate: 10\nactors: {w0: {}}\n");
    struct reel reel = reel_record(content, 100);
    struct deck deck = {.reel = &reel};
    deck_start(&deck);
    ck_assert(deck_play(&deck, 8 * SECOND_US));
    struct bytes state = deck_save(&deck);
    long nth = 1;
    for (long left = 0; !left; nth++) {
        struct bytes records = {0};
        struct bytes again = {0};
        struct render *render = NULL;
        struct error error;
        atomic_store(&countdown, nth);
        bool failed = render_restore(&(struct render_def){content, 0, &records, &deck.feedback},
                                     bytes_span(&state), &render, &error) ||
                      render_reload(render, edited, &error) || render_save(render, &again, &error);
        left = atomic_exchange(&countdown, 0);
        REQUIRE(left ? !failed : failed && strstr(error.message, "memory"), "allocation %ld", nth);
        render_destroy(render);
        bytes_release(&records);
        bytes_release(&again);
    }
    ck_assert_int_gt(nth, 100);
    bytes_release(&state);
    deck_release(&deck);
    reel_release(&reel);
    content_destroy(edited);
    content_destroy(content);
}

/* Loads the save, reloads, lets a hook fail and another succeed, and saves again. */
static troupe_status carry_on(const troupe_session_def *def, const char *edited,
                              struct bytes *saved, troupe_error *error) {
    troupe_session *session = NULL;
    troupe_save_handle *save = NULL;
    const troupe_frame *frame = NULL;
    const void *bytes = NULL;
    size_t size = 0;
    troupe_outcome outcome;
    troupe_status status = troupe_open(def, &session, error);
    if (!status && edited)
        status = troupe_reload(session, NULL, edited, NULL, error);
    for (int64_t count = 0; !status && count < 2; count++)
        status = troupe_next_frame(session, count * 100000, &frame, error);
    if (!status && !(status = troupe_save(session, &save, error)))
        status = troupe_save_bytes(save, &bytes, &size, NULL, error);
    saved->size = 0;
    bytes_append(saved, bytes, size);
    troupe_save_free(save);
    troupe_status closed = troupe_close(session, &outcome);
    if (closed)
        memcpy(error->message, outcome.message, sizeof error->message);
    return closed ? closed : status;
}

static troupe_status count_and_fail_for_ann(void *user, troupe_hook *hook,
                                            const troupe_event *event, troupe_error *error) {
    (void)user;
    troupe_status status =
        troupe_hook_set_var(hook, event->actor, "n", (troupe_value){TROUPE_NUMBER, 1, NULL}, error);
    return status || text_equal(event->actor, "ann") ? TROUPE_FAILED : TROUPE_OK;
}

TEST(a_failed_allocation_in_a_load_a_reload_or_a_save_is_an_error) {
    troupe_session_def def = {.size = sizeof def,
                              .text = "troupe: 1\nactors: {cy: {}}",
                              .on_idle = count_and_fail_for_ann};
    const char *edited = "troupe: 1\non_error: skip\nactors: {ann: {}, bob: {}}";
    struct bytes first = {0};
    struct bytes expected = {0};
    struct bytes saved = {0};
    troupe_error error;
    json_set_alloc_funcs(malloc, free);
    REQUIRE(!carry_on(&def, NULL, &first, &error), "%s", error.message);
    def.text = NULL;
    def.load_bytes = first.data;
    def.load_size = first.size;
    REQUIRE(!carry_on(&def, edited, &expected, &error), "%s", error.message);
    bytes_reserve(&saved, 2 * expected.size);
    long errors = 0;
    for (long nth = 1, left = 0; !left; nth++) {
        atomic_store(&countdown, nth);
        troupe_status status = carry_on(&def, edited, &saved, &error);
        left = atomic_exchange(&countdown, 0);
        errors += status != TROUPE_OK;
        REQUIRE(status ? status == TROUPE_FAILED && strstr(error.message, "memory")
                       : span_equal(bytes_span(&saved), bytes_span(&expected)),
                "allocation %ld gave status %d: %s", nth, status,
                status ? error.message : "another save");
    }
    ck_assert_int_gt(errors, 100);
    bytes_release(&first);
    bytes_release(&expected);
    bytes_release(&saved);
}
