/* The renderer's frame times in real time, with and without the simulation thread really sleeping
 * for half a second. A frame is missed if the gap before it is half as long again as it should be.
 * Only those during the sleep can be its fault; any other is the machine's. */
#include "runtime/session.h"
#include "support/crowd.h"
#include "support/timing.h"

#include <sqlite3.h>
#include <stdio.h>

static const char database_path[] = "build/bench/frames.db";

static const char figures[] =
    "WITH f AS (SELECT at_ms, gap_ms FROM frames WHERE session = ?1) "
    "SELECT count(*), (SELECT gap_ms FROM f ORDER BY 1 LIMIT 1 OFFSET (SELECT count(*) / 2 FROM "
    "f)),"
    " max(gap_ms), max(gap_ms) FILTER (WHERE at_ms BETWEEN 2000 AND 2600), sum(gap_ms > 25),"
    " (SELECT coalesce(max(lag_ms), 0) FROM ops WHERE session = ?1) FROM f";

/* Returns whether a frame was missed between 2 s and the end of the catching up. */
static bool measure(const char *name, const struct content *content) {
    struct session_def def = {.content = content,
                              .ticks = session_ticks_for(content, content->duration_us),
                              .mode = SESSION_REALTIME};
    struct session_result result;
    struct error error;
    sqlite3_stmt *query = NULL;
    bench_require(store_open(database_path, STORE_CREATE, &def.store, &error), &error);
    bench_require(session_run(&def, &result, &error), &error);
    ENSURE(sqlite3_prepare_v2(store_connection(def.store), figures, -1, &query, NULL) == SQLITE_OK);
    sqlite3_bind_int64(query, 1, result.session);
    ENSURE(sqlite3_step(query) == SQLITE_ROW);
    double worst_then_ms = sqlite3_column_double(query, 3);
    printf("  %-14s %d frames, %d missed; gap: median %.2f ms, worst %.2f ms, worst from 2 s to "
           "2.6 s %.2f ms; worst lag %.0f ms\n",
           name, sqlite3_column_int(query, 0), sqlite3_column_int(query, 4),
           sqlite3_column_double(query, 1), sqlite3_column_double(query, 2), worst_then_ms,
           sqlite3_column_double(query, 5));
    sqlite3_finalize(query);
    store_close(def.store);
    return worst_then_ms > 25;
}

int main(int count, char **arguments) {
    const char *folder = count > 1 ? arguments[1] : NULL;
    (void)remove(database_path);
    struct content *calm = crowd_make(folder, 1000, "duration: 5\n");
    measure("no spike:", calm);
    struct content *spiked = crowd_make(folder, 1000, "duration: 5\nstalls: [{at: 2, for: 0.5}]\n");
    bool missed = measure("500 ms at 2 s:", spiked);
    printf("%s", missed ? "MISSED\n" : "");
    content_destroy(calm);
    content_destroy(spiked);
    return missed;
}
