/* `state_at` at random times, one entity each, against six minutes of 200 walkers and against an
 * hour, with ten times the questions. Each query has a connection of its own, so its time includes
 * reading the log. */
#include "runtime/session.h"
#include "store/query.h"
#include "support/crowd.h"
#include "support/tenfold.h"
#include "support/timing.h"

#include <sqlite3.h>
#include <stdio.h>

enum { WALKERS = 200, QUESTIONS_A_MINUTE = 1000, ROUNDS = 3 };

static const int minutes[] = {6, 60};
static const char *const paths[] = {"build/bench/state-6.db", "build/bench/state-60.db"};

static void record(const struct content *content, size_t size) {
    struct session_def def = {.content = content,
                              .ticks = SOME_INT(content->tick_rate * 60 * minutes[size])};
    struct session_result result;
    struct error error;
    (void)remove(paths[size]);
    bench_require(store_open(paths[size], STORE_CREATE, &def.store, &error), &error);
    bench_require(session_run(&def, &result, &error), &error);
    store_close(def.store);
}

static double ask(size_t size, const char *columns) {
    int count = QUESTIONS_A_MINUTE * minutes[size];
    char *sql = sqlite3_mprintf(
        "WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < %d) "
        "SELECT count(%s) FROM n, state_at(i * 2654435761 %% %d000000 / 1000.0) "
        "WHERE entity = 'walker_' || (1 + i %% %d)",
        count, columns, 60 * minutes[size], WALKERS);
    struct store *store = NULL;
    sqlite3_stmt *statement = NULL;
    struct error error;
    double began = timing_now();
    bench_require(store_open(paths[size], STORE_READ, &store, &error), &error);
    bench_require(query_restrict(store, 1, &error), &error);
    bench_require(
        query_next(store, &(struct query){.name = "query", .text = sql}, &statement, &error),
        &error);
    ENSURE(sqlite3_step(statement) == SQLITE_ROW && sqlite3_column_int(statement, 0) == count);
    sqlite3_finalize(statement);
    store_close(store);
    sqlite3_free(sql);
    return timing_now() - began;
}

int main(int count, char **arguments) {
    static const char *const columns[] = {"x", "x + shown_x + lag_ms || vars"};
    struct content *content = crowd_make(count > 1 ? arguments[1] : NULL, WALKERS, "");
    for (size_t size = 0; size < COUNT_OF(minutes); size++)
        record(content, size);
    content_destroy(content);
    printf("Target: ten times the session and the questions in at most %d times the CPU time.\n"
           "%-30s %14s %14s %6s\n",
           TENFOLD_MOST_RATIO, "columns", "6 minutes, s", "60 minutes, s", "ratio");
    bool missed = false;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        double seconds[2][ROUNDS];
        for (int round = 0; round < 2 * ROUNDS; round++)
            seconds[round % 2][round / 2] = ask((size_t)round % 2, columns[i]);
        double small = timing_spread(seconds[0], ROUNDS).least;
        double large = timing_spread(seconds[1], ROUNDS).least;
        bool slow = large > TENFOLD_MOST_RATIO * small;
        printf("%-30s %14.3f %14.3f %6.1f%s\n", columns[i], small, large, large / small,
               slow ? "  MISSED" : "");
        missed |= slow;
    }
    return missed;
}
