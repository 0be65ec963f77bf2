/* The conventions of troupe.h, and troupe_run and troupe_replay. */
#include "api/api.h"

#include "base/decimal.h"
#include "content/level/level_file.h"
#include "content/limits.h"
#include "platform/file.h"
#include "runtime/replay/replay.h"
#include "runtime/test_run.h"

#include <stdio.h>
#include <string.h>

/* A larger `size` is taken to be uninitialised. */
enum { LARGEST_DEF_BYTES = 4096 };

const char *troupe_version(void) {
    return PACKAGE_VERSION;
}

enum status api_read_def(const void *given, size_t least, void *def, size_t size,
                         struct error *error) {
    size_t given_size = 0;
    if (given)
        memcpy(&given_size, given, sizeof given_size);
    if (given_size < least || given_size > LARGEST_DEF_BYTES || given_size % _Alignof(void *))
        return error_set(error, STATUS_BAD_INPUT,
                         "a definition is needed, with its `size` set to its sizeof");
    for (size_t i = size; i < given_size; i++)
        if (((const unsigned char *)given)[i])
            return error_set(error, STATUS_NEWER,
                             "the definition sets a member that libtroupe " PACKAGE_VERSION
                             " does not have");
    memset(def, 0, size);
    memcpy(def, given, given_size < size ? given_size : size);
    return STATUS_OK;
}

enum status api_open_store(const char *database, const char *log, const char *scenario,
                           struct store **store, struct error *error) {
    if (database && store_open(database, STORE_CREATE, store, error))
        return error->status;
    if (!log)
        return STATUS_OK;
    bool is_database = database && file_is_same(log, database);
    if (is_database || (scenario && file_is_same(log, scenario)))
        return error_set(error, STATUS_BAD_INPUT, "%s: this is also the %s; log to another file",
                         log, is_database ? "database" : "scenario");
    if (file_is_database(log))
        return error_set(error, STATUS_BAD_INPUT, "%s is a database; log to another file", log);
    return STATUS_OK;
}

troupe_status api_conclude(enum status status, const struct error *error, int64_t ticks,
                           uint64_t hash, troupe_outcome *outcome) {
    if (outcome)
        *outcome = (troupe_outcome){.ticks = ticks, .hash = hash};
    if (outcome && status)
        (void)snprintf(outcome->message, sizeof outcome->message, "%s", error->message);
    return (troupe_status)status;
}

troupe_status api_report(enum status status, const struct error *error, troupe_error *out) {
    if (out && status)
        (void)snprintf(out->message, sizeof out->message, "%s", error->message);
    return (troupe_status)status;
}

troupe_status api_refuse(troupe_error *out, const char *why) {
    if (out)
        (void)snprintf(out->message, sizeof out->message, "%s", why);
    return TROUPE_BAD_INPUT;
}

static enum status report_failed(const struct test_run *test, struct error *error) {
    char seconds[DECIMAL_TEXT_SIZE];
    const struct verdict *first = test->verdicts.items;
    while (!verdict_fails_session(first))
        first++;
    error_set(error, STATUS_FAILED, "%zu of %zu expectations failed, first \"%s\"", test->failures,
              test->verdicts.count - test_run_count(test, EXPECT_SOMETIMES), first->name);
    if (first->at_us.set)
        error_set(error, STATUS_FAILED, "%s, broken at %s s: %s", error->message,
                  decimal_format(first->at_us.value, 6, seconds),
                  first->detail ? first->detail : "its condition held");
    return STATUS_FAILED;
}

static enum status run_with_expectations(const struct session_def *def,
                                         struct session_result *result, struct error *error) {
    struct test_run test;
    enum status status = test_run_execute(def, &test, error);
    if (!status && test.failures)
        status = report_failed(&test, error);
    *result = test.result;
    test_run_release(&test);
    return status;
}

static enum status run(const troupe_run_def *def, struct session_result *result,
                       struct error *error) {
    struct content *content = NULL;
    if (!def->scenario || def->duration_us < 0 || def->duration_us > LIMIT_TIME_US)
        return error_set(error, STATUS_BAD_INPUT,
                         "a run needs a scenario, and a duration from 0 to a year");
    struct mesh_reader reader = {.read_triangles = def->read_mesh, .user = def->mesh_user};
    if (content_load(def->scenario, &reader, &content, error))
        return error->status;
    struct session_def session = {
        .content = content,
        .seed = content->seed,
        .ticks = session_ticks_for(content, def->duration_us ? SOME_INT(def->duration_us)
                                                             : content->duration_us),
        .scenario = def->scenario,
        .log_path = def->log};
    enum status status = test_run_check_queries(content, error);
    if (!status)
        status = api_open_store(def->database, def->log, def->scenario, &session.store, error);
    if (!status)
        status = run_with_expectations(&session, result, error);
    if (session.store)
        store_close(session.store);
    content_destroy(content);
    return status;
}

troupe_status troupe_run(const troupe_run_def *def, troupe_outcome *outcome) {
    struct session_result result = {0};
    struct error error;
    troupe_run_def own = {0};
    enum status status = api_read_def(def, offsetof(troupe_run_def, log), &own, sizeof own, &error);
    if (!status)
        status = run(&own, &result, &error);
    return api_conclude(status, &error, result.ticks, result.hash, outcome);
}

troupe_status troupe_replay(const char *log, troupe_outcome *outcome) {
    struct replay_def def = {0};
    struct replay_result result = {0};
    struct error error;
    enum status status = log ? log_reader_open_file(log, &def.reader, &error)
                             : error_set(&error, STATUS_BAD_INPUT, "a replay needs a log's path");
    if (!status) {
        status = replay_run(&def, &result, &error);
        log_reader_destroy(def.reader);
    }
    if (result.divergence || (replay_status(&result) && !status)) {
        struct bytes text = {0};
        replay_describe(&text, &result);
        status = error_set(&error, replay_status(&result), "%s", bytes_text(&text));
        if (text.failed)
            status = error_no_memory(&error);
        bytes_release(&text);
    }
    replay_release(&result);
    return api_conclude(status, &error, result.ticks, result.hash, outcome);
}
