/* Reducing each session to one sample for each measure, by SQL on its tables. */
#include "apps/compare/compare.h"
#include "base/hash.h"
#include "platform/file.h"
#include "store/connection.h"

#include <ctype.h>
#include <string.h>

/* One session while it is measured. Times are on its own clock. */
struct measuring {
    struct night_comparison *comparison;
    struct match *match;
    enum night_side side;
    const struct night_session *session;
    struct store *store;
    int64_t number;
    int64_t horizon_us; /* what begins later is left out */
    int64_t end_us;     /* what ends later counts as still running */
};

/* Each query takes the session, the horizon and perhaps the end. It gives a name, a detail, and the
 * members of a sample: `value`, `scatter`, `occurrences`, `interaction` and `is_bound`. */
#define SCATTER(x) "max(0, total(" x " * " x ") - total(" x ") * avg(" x "))"
#define ASKED "FROM interactions WHERE session = ?1 AND asked_ms < ?2"
#define EPISODES "FROM drift_episodes WHERE session = ?1 AND start_ms < ?2"

/* One that is still running counts only if it has outlasted all that ended. Otherwise it would drag
 * the mean down; and if none counted, an interaction that hangs would go unseen. */
static const char durations[] =
    "WITH spans AS MATERIALIZED (SELECT name, interaction, min(coalesce(end_ms, ?3), ?3) - "
    "start_ms "
    "AS ms, iif(end_ms <= ?3, outcome, NULL) AS ended " ASKED " AND start_ms < ?3), "
    "longest AS (SELECT name, coalesce(max(iif(ended IS NULL, NULL, ms)), 0) AS most FROM spans "
    "GROUP BY name) "
    "SELECT name, '', avg(ms), " SCATTER("ms") ", count(*), interaction, count(ended) = 0, max(ms) "
                                               "FROM spans JOIN longest USING (name) WHERE ended = "
                                               "'done' OR ended IS NULL AND ms > most "
                                               "GROUP BY name";

static const char waits[] = "SELECT name, '', avg(ms), " SCATTER(
    "ms") ", count(*), interaction, 0, max(ms) "
          "FROM (SELECT name, interaction, max(0, min(coalesce(start_ms, end_ms, ?3), ?3) - "
          "asked_ms) "
          "AS ms " ASKED ") GROUP BY name";

/* An interaction that did not have to queue counts as 0. */
static const char queues[] =
    "WITH queued AS MATERIALIZED (SELECT interaction, total(min(coalesce(leave_ms, ?3), ?3) - "
    "join_ms) AS ms FROM queue_waits WHERE session = ?1 AND join_ms < ?3 GROUP BY interaction) "
    "SELECT name, '', avg(ms), " SCATTER(
        "ms") ", count(*), interaction, 0, max(ms) "
              "FROM (SELECT name, interaction, coalesce(ms, 0) AS ms FROM (SELECT name, "
              "interaction " ASKED
              ") LEFT JOIN queued USING (interaction)) GROUP BY name HAVING max(ms) > 0";

static const char counts[] = "SELECT name, '', count(*), total(asked_by IS NOT 'script'), "
                             "count(*), min(interaction), 0 " ASKED " GROUP BY name";

static const char outcomes[] =
    "SELECT * FROM (SELECT name, outcome, count(*) * 1.0 / sum(count(*)) OVER named, 0, "
    "sum(count(*)) OVER named, "
    "min(interaction), 0 " ASKED " AND end_ms <= ?3 GROUP BY name, outcome "
    "WINDOW named AS (PARTITION BY name)) WHERE outcome <> 'done'";

static const char endings[] =
    "SELECT name, '', count(*), 0, count(*), 0, 0 " ASKED " AND end_ms <= ?3 GROUP BY name";

static const char lags[] = "SELECT '', '', coalesce(max(lag_ms), 0), 0, 1, 0, 0 FROM drift "
                           "WHERE session = ?1 AND at_ms < ?2";

/* One stall makes many actors lag at once, so episodes are less evidence than their number says. */
static const char episodes[] =
    "SELECT cause, coalesce(iif(cause = 'channel', ' on ' || iif(blocked_on LIKE '#%', NULL, "
    "blocked_on), NULL), ''), count(*), count(*) * count(*) * 1.0 / count(DISTINCT "
    "CAST(start_ms / 5000 AS INTEGER)), count(*), 0, 0 " EPISODES " GROUP BY 1, 2";

static const char persistent[] =
    "SELECT '', '', count(*), count(*) * count(*) * 1.0 / count(DISTINCT CAST(start_ms / 5000 AS "
    "INTEGER)), count(*), 0, 0 " EPISODES
    " AND persistent AND start_ms + 5000 <= ?3 GROUP BY session";

static const char recoveries[] = "SELECT '', '', avg(ms), " SCATTER(
    "ms") ", count(*), 0, 0 FROM (SELECT session, "
          "min(coalesce(end_ms, ?3), ?3) - start_ms AS ms " EPISODES ") GROUP BY session";

static const struct {
    enum measure_kind kind;
    const char *sql;
} behaviours[] = {
    {MEASURE_DURATION, durations},  {MEASURE_WAIT, waits},
    {MEASURE_QUEUE, queues},        {MEASURE_COUNT, counts},
    {MEASURE_OUTCOME, outcomes},    {MEASURE_LAG, lags},
    {MEASURE_EPISODES, episodes},   {MEASURE_PERSISTENT, persistent},
    {MEASURE_RECOVERY, recoveries}, {MEASURE_ENDED, endings},
};

static uint64_t key_of(enum measure_kind kind, const char *name, const char *detail) {
    return hash_text(hash_text(kind, name), detail);
}

const struct measure *measure_find(const struct match *match, enum measure_kind kind,
                                   const char *name, const char *detail) {
    return map_get(&match->by_key, key_of(kind, name, detail));
}

/* `key` tells measures apart, and `name` and `detail` are shown. */
static void add_keyed(const struct measuring *at, enum measure_kind kind, uint64_t key,
                      const char *name, const char *detail, struct sample sample) {
    struct night_comparison *comparison = at->comparison;
    struct measure *measure = map_get(&at->match->by_key, key);
    if (!measure) {
        measure = POOL_NEW(&comparison->pool, struct measure);
        *measure = (struct measure){.kind = kind,
                                    .name = nights_keep(comparison, name),
                                    .detail = nights_keep(comparison, detail)};
        map_put(&comparison->pool, &at->match->by_key, key, measure);
        VEC_PUSH(&comparison->pool, &at->match->measures, measure);
    }
    sample_list *samples = &measure->samples[at->side];
    sample.session = at->session;
    if (!samples->count || samples->items[samples->count - 1].session != at->session)
        VEC_PUSH(&comparison->pool, samples, sample);
}

static void add(const struct measuring *at, enum measure_kind kind, const char *name,
                const char *detail, struct sample sample) {
    add_keyed(at, kind, key_of(kind, name, detail), name, detail, sample);
}

static struct sample flag(bool value) {
    return (struct sample){.value = value, .occurrences = 1};
}

static void measure_behaviour(const struct measuring *at) {
    const struct sql_value cells[] = {cell_integer(at->number), cell_milli(at->horizon_us),
                                      cell_milli(at->end_us)};
    for (size_t i = 0; i < COUNT_OF(behaviours); i++) {
        size_t used = strstr(behaviours[i].sql, "?3") ? 3 : 2;
        sqlite3_stmt *row = store_bind(at->store, behaviours[i].sql, cells, used);
        while (store_step(at->store, row))
            add(at, behaviours[i].kind, store_column_text(row, 0), store_column_text(row, 1),
                (struct sample){.value = sqlite3_column_double(row, 2),
                                .scatter = sqlite3_column_double(row, 3),
                                .occurrences = sqlite3_column_int64(row, 4),
                                .interaction = sqlite3_column_int64(row, 5),
                                .is_bound = sqlite3_column_int(row, 6)});
    }
    if (at->match->horizon_us == NEVER_US)
        add(at, MEASURE_LENGTH, "", "",
            (struct sample){.value = (double)at->session->length_us / 1000, .occurrences = 1});
    at->match->has_stalls[at->side] |=
        STORE_NUMBER(at->store, "SELECT 1 FROM stalls WHERE session = ?1 LIMIT 1",
                     cell_integer(at->number)) > 0;
    at->match->has_commands[at->side] |=
        STORE_NUMBER(at->store,
                     "SELECT 1 FROM inputs WHERE session = ?1 AND origin = 'client' LIMIT 1",
                     cell_integer(at->number)) > 0;
    if (at->side == at->match->shorter && !at->match->is_cut_short)
        at->match->is_cut_short =
            STORE_NUMBER(at->store, "SELECT 1 " ASKED " AND coalesce(end_ms > ?2, 1) LIMIT 1",
                         cell_integer(at->number), cell_milli(at->horizon_us)) > 0;
}

/* Leaves out numbers and folders, which an edit or another checkout changes. */
static uint64_t wording_of(const char *message) {
    uint64_t hash = 1;
    uint64_t before_word = hash;
    for (; *message; message++) {
        if (*message == '/')
            hash = before_word;
        else if (!isdigit((unsigned char)*message))
            hash = hash_bytes(hash, message, 1);
        if (*message == ' ')
            before_word = hash;
    }
    return hash;
}

/* The row has a message, a file and a line. */
static void add_error(const struct measuring *at, enum measure_kind kind, sqlite3_stmt *row) {
    const char *message = store_column_text(row, 0) ? store_column_text(row, 0) : "";
    struct cause cause =
        cause_of_error(NULL, store_column_text(row, 1), sqlite3_column_int64(row, 2), message);
    struct sample sample = flag(true);
    sample.wording = wording_of(message);
    add_keyed(at, kind, key_of(kind, cause.key, ""), cause.what, "", sample);
}

static void measure_errors(const struct measuring *at, int64_t until_us) {
    sqlite3_stmt *row = STORE_BIND(at->store,
                                   "SELECT error, error_file, error_line FROM sessions WHERE "
                                   "session = ?1 AND status = 'failed' AND ticks * 1000.0 / "
                                   "tick_rate < ?2",
                                   cell_integer(at->number), cell_milli(until_us));
    while (store_step(at->store, row))
        add_error(at, MEASURE_ERROR, row);
    row = STORE_BIND(at->store,
                     "SELECT error, file, line, min(at_ms) FROM rule_errors WHERE session = ?1 AND "
                     "at_ms < ?2 GROUP BY file, line, iif(file IS NULL, error, '')",
                     cell_integer(at->number), cell_milli(until_us));
    while (store_step(at->store, row))
        add_error(at, MEASURE_SKIPPED_ERROR, row);
}

/* A query is about a whole session, so it cannot be compared between different durations. */
static void measure_expectations(const struct measuring *at, int64_t until_us) {
    sqlite3_stmt *row = STORE_BIND(
        at->store,
        "SELECT name, kind = 'never', kind = 'sometimes', iif(kind IN ('never', 'sometimes'), "
        "coalesce(at_ms < ?2, 0), NOT passed) FROM expectations WHERE session = ?1",
        cell_integer(at->number), cell_milli(until_us));
    while (store_step(at->store, row)) {
        enum measure_kind kind = sqlite3_column_int(row, 1) ? MEASURE_NEVER : MEASURE_EXPECT;
        if (sqlite3_column_int(row, 2))
            kind = MEASURE_SOMETIMES;
        if (kind != MEASURE_EXPECT || !at->match->lengths_differ)
            add(at, kind, store_column_text(row, 0), "", flag(sqlite3_column_int(row, 3)));
    }
}

static void measure_death(const struct measuring *at) {
    const struct cause *death = at->session->death;
    /* A database does not know why a session was cut short, so then all such deaths are one. */
    bool is_named = at->comparison->nights[BEFORE].folder && at->comparison->nights[AFTER].folder;
    if (death && is_named)
        add_keyed(at, MEASURE_DEATH,
                  key_of(MEASURE_DEATH, cause_kind_name(death->kind), death->key), death->what, "",
                  flag(true));
    else if (at->session->ending == ENDING_LOST)
        add(at, MEASURE_DEATH, "the recording stops early, as after a crash or a timeout", "",
            flag(true));
}

static void measure_tables(struct measuring *at) {
    const struct night_session *session = at->session;
    const struct match *match = at->match;
    int64_t until_us = match->lengths_differ ? session->start_us + match->planned_us : NEVER_US;
    at->horizon_us = session->start_us + fixed_min(match->horizon_us, session->length_us);
    at->end_us = match->is_cut_short ? at->horizon_us : session->start_us + session->length_us;
    measure_errors(at, until_us);
    measure_expectations(at, until_us);
    if (session->is_whole)
        measure_behaviour(at);
    nights_check(at->comparison, at->store);
}

static void measure_session(struct measuring *at) {
    struct night_comparison *comparison = at->comparison;
    struct error error;
    measure_death(at);
    at->store = comparison->store;
    at->number = at->session->number;
    if (at->number)
        measure_tables(at);
    if (!at->session->log)
        return;
    /* A name such as "7" would mean a session of the database, but a log's path has its folder. */
    if (recording_open(NULL, at->session->log, RECORDING_TABLES, &comparison->recording, &error))
        pool_fail_with(&comparison->pool, &error);
    at->store = comparison->recording.store;
    at->number = comparison->recording.session;
    measure_tables(at);
    if (recording_close(&comparison->recording, STATUS_OK, &error) &&
        at->session->ending != ENDING_LOST)
        pool_fail_with(&comparison->pool, &error);
}

static bool is_only_in(const struct measure *measure, enum night_side side) {
    return (measure->kind == MEASURE_ERROR || measure->kind == MEASURE_SKIPPED_ERROR) &&
           !measure->samples[!side].count;
}

/* An edit higher up in a file moves an error to another line. It is still the same error. */
static void follow_moved_errors(struct pool *pool, struct match *match) {
    struct map gone = {0};
    for (size_t i = 0; i < match->measures.count; i++) {
        const struct measure *measure = match->measures.items[i];
        const sample_list *samples = &measure->samples[BEFORE];
        for (size_t j = 0; is_only_in(measure, BEFORE) && j < samples->count; j++)
            map_put(pool, &gone, samples->items[j].wording + measure->kind, measure);
    }
    for (size_t i = 0; i < match->measures.count; i++) {
        struct measure *measure = match->measures.items[i];
        const sample_list *samples = &measure->samples[AFTER];
        for (size_t j = 0; is_only_in(measure, AFTER) && j < samples->count; j++) {
            struct measure *old = map_get(&gone, samples->items[j].wording + measure->kind);
            if (!old)
                continue;
            measure->samples[BEFORE] = old->samples[BEFORE];
            old->samples[BEFORE] = (sample_list){0};
        }
    }
    map_release(pool, &gone);
}

/* Every session whose behaviour is measured has a sample of lag. */
static const char *find_difference_of_inputs(const struct match *match) {
    const struct measure *lag = measure_find(match, MEASURE_LAG, "", "");
    if (!lag || !lag->samples[BEFORE].count || !lag->samples[AFTER].count)
        return NULL;
    if (match->has_commands[BEFORE] != match->has_commands[AFTER])
        return "only one has commands from outside";
    if (match->has_stalls[BEFORE] != match->has_stalls[AFTER] &&
        !match->sessions[AFTER].items[0]->is_realtime)
        return "only one has stalls";
    return NULL;
}

void measure_match(struct night_comparison *comparison, struct match *match) {
    size_t total =
        comparison->nights[BEFORE].sessions.count + comparison->nights[AFTER].sessions.count;
    const enum night_side order[NIGHTS] = {match->shorter, !match->shorter};
    for (size_t i = 0; i < NIGHTS; i++)
        for (size_t j = 0; j < match->sessions[order[i]].count; j++) {
            progress_show(&comparison->progress, "comparing: %lld of %zu sessions",
                          (long long)comparison->measured++, total);
            measure_session(&(struct measuring){.comparison = comparison,
                                                .match = match,
                                                .side = order[i],
                                                .session = match->sessions[order[i]].items[j]});
        }
    follow_moved_errors(&comparison->pool, match);
    if (!match->reason)
        match->reason = find_difference_of_inputs(match);
}
