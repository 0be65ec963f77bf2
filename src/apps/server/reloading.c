/* The server's side of `--watch`: hands the watcher's news to the session, and tells the user and
 * the clients. */
#include "apps/server/hub.h"
#include "apps/text/terminal.h"
#include "apps/text/times.h"

#include <inttypes.h>

enum { PRINTED_ADJUSTMENTS = 40, NOTICEABLE_WAIT_US = 500000 };

static void answer_reload(struct answer *answer, const struct error *error, struct maybe_int tick) {
    if (error->status) {
        answer_error(answer, error->message);
        return;
    }
    struct writer writer = answer_begin(answer);
    writer_bool(&writer, "ok", true);
    writer_bool(&writer, "reloaded", tick.set);
    if (tick.set)
        writer_int(&writer, "tick", tick.value);
    writer_end_object(&writer);
}

static void answer_requests(struct server *server, const struct watcher_news *news,
                            struct maybe_int tick) {
    LIST_EACH (client, &server->clients, struct client, link) {
        LIST_EACH (answer, &client->answers, struct answer, link) {
            if (answer->awaits == AWAITS_RELOAD && answer->reload_request <= news->requests)
                answer_reload(answer, &news->error, tick);
        }
    }
}

static void report_ignored(const struct server *server, const struct content *edited) {
    const struct content *present = live_content(server->live);
    const char *scenario = server->def->watch.scenario;
    if (edited->seed != present->seed)
        terminal_report("%s: the new `seed` does not apply to a session that has begun", scenario);
    if (edited->duration_us.set != present->duration_us.set ||
        edited->duration_us.value != present->duration_us.value)
        terminal_report("%s: the new `duration` applies only when a server is started", scenario);
}

/* After a high speed the simulation is seconds ahead, and what it has decided stands. */
static void report_wait(const struct server *server, int64_t tick) {
    const char *scenario = server->def->watch.scenario;
    int64_t due_us = tick_start_us(tick, live_about(server->live)->tick_rate);
    char time[TIMES_TEXT_SIZE];
    if (server->clock_stopped)
        terminal_report("%s will be reloaded when the pause ends", scenario);
    else if (due_us - server->at_us > fixed_scale(NOTICEABLE_WAIT_US, server->speed, FIXED_ONE))
        terminal_report("%s will show at %s, since the ticks before that are already decided",
                        scenario, times_format(due_us, time));
}

static void take_news(struct server *server) {
    const char *scenario = server->def->watch.scenario;
    struct watcher_news news;
    struct maybe_int tick = {0};
    if (!watcher_take_news(server->watcher, &news))
        return;
    if (news.revision) {
        report_ignored(server, news.revision->content);
        tick.set = !live_reload(server->live, news.revision, &tick.value, &news.error);
    }
    revision_release(news.revision);
    if (!tick.set && news.error.status) {
        terminal_report("not reloaded: %s", news.error.message);
        broadcast_reload_failure(server, news.error.message);
    } else if (!tick.set && server->has_bad_edit) {
        terminal_report("%s is mended, and is as the session has it", scenario);
    } else if (tick.set) {
        report_wait(server, tick.value);
    }
    server->has_bad_edit = !tick.set && news.error.status;
    answer_requests(server, &news, tick);
}

static void print_reload(const struct server *server, const struct live_reloaded *reload) {
    char time[TIMES_TEXT_SIZE];
    size_t count = reload->adjustments.count;
    times_format(tick_start_us(reload->tick, live_about(server->live)->tick_rate), time);
    terminal_report("reloaded %s at %s (tick %" PRId64 ")", server->def->watch.scenario, time,
                    reload->tick);
    for (size_t i = 0; i < count && i < PRINTED_ADJUSTMENTS; i++)
        terminal_report("  %s", reload->adjustments.items[i].text);
    if (count > PRINTED_ADJUSTMENTS)
        terminal_report("  and %zu more; the table `adjustments` has them all",
                        count - PRINTED_ADJUSTMENTS);
}

void reloading_update(struct server *server, const struct live_frame *frame) {
    const struct session_def *session = &server->def->live.session;
    if (!server->watcher)
        return;
    for (size_t i = 0; i < frame->reloads.count; i++)
        /* The session itself reports the edit that it starts with. */
        if (!session->edit || frame->reloads.items[i].tick != session->fork_tick)
            print_reload(server, &frame->reloads.items[i]);
    if (!server->ended && !server->stopping)
        take_news(server);
}
