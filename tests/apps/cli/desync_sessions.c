/* Sessions that take more than a scenario to make. */
#include "apps/cli/desync_sessions.h"

#include "log/divergence.h"
#include "store/store.h"

void record_divergence(void) {
    record_session("odd", "troupe: 1\nduration: 2\nactors: {ann: {}}\n");
    struct store *store = NULL;
    struct error error;
    int64_t session = 0;
    REQUIRE_OK(store_open(scratch_path("troupe.db"), STORE_WRITE, &store, &error), error);
    REQUIRE_OK(store_find_session(store, "last", &session, &error), error);
    const struct difference row = {"ann", "vars.mood", "1", "2"};
    REQUIRE_OK(store_put_divergences(store, session, 30, &row, 1, &error), error);
    store_close(store);
}
