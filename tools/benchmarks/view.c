/* The page for ten minutes of 1,000 walkers: its size, and the time to write it. */
#include "apps/viewer/page.h"
#include "runtime/session.h"
#include "support/crowd.h"
#include "support/timing.h"

#include <stdio.h>

static const double most_mb = 10;
static const char database_path[] = "build/bench/view.db";

int main(int count, char **arguments) {
    struct content *content = crowd_make(count > 1 ? arguments[1] : NULL, 1000, "");
    struct session_def def = {.content = content, .ticks = SOME_INT(content->tick_rate * 600)};
    struct session_result result;
    struct error error;
    (void)remove(database_path);
    bench_require(store_open(database_path, STORE_CREATE, &def.store, &error), &error);
    bench_require(session_run(&def, &result, &error), &error);

    struct page_def page = {.store = def.store, .name = "the crowd"};
    struct bytes html = {0};
    bench_require(store_find_session(def.store, "last", &page.session, &error), &error);
    bench_require(store_open_log(def.store, page.session, &page.reader, &error), &error);
    double began = timing_now();
    bench_require(page_write(&page, &html, &error), &error);
    double size_mb = (double)html.size / 1e6;
    printf("Target: at most %.0f MB. One run.\n%.1f MB, written in %.2f s%s\n", most_mb, size_mb,
           timing_now() - began, size_mb > most_mb ? "  MISSED" : "");
    bytes_release(&html);
    log_reader_destroy(page.reader);
    store_close(def.store);
    content_destroy(content);
    return size_mb > most_mb;
}
