/* A host for the tests of live sessions. */
#include "runtime/live_host.h"

#include "log/file.h"
#include "platform/clock.h"
#include "record/writer.h"

const char yard[] = "troupe: 1\n"
                    "clips: {wave: {length: 2}}\n"
                    "sounds: {whirr: {min: 2, max: 15}}\n"
                    "objects: {cup: {at: [1, 1]}, pump: {at: [3, 0], hum: whirr}}\n"
                    "listener: ann\n"
                    "actors:\n"
                    "  ann: {at: [0, 0], speed: 1, vars: {count: 0}}\n"
                    "  walker: {at: [5, 5], count: 3, does: wander}\n"
                    "interactions:\n"
                    "  wander: {roles: [a], steps: [{route: a, to: random, within: 1}]}\n"
                    "catch_up: {route_rate: 1.1, resync_after: 0.3}\n";
const char count_one[] = "{\"set\": \"ann\", \"add\": {\"count\": 1}, \"now\": true}";

void host_start(struct host *host, const char *scenario, struct live_def def) {
    host_start_content(host, sessions_compile(scenario), def);
}

void host_start_content(struct host *host, struct content *content, struct live_def def) {
    struct error error;
    *host = (struct host){.content = content, .clock_us = -12345};
    def.session.content = host->content;
    def.session.seed = host->content->seed;
    def.session.ticks = session_ticks_for(host->content, host->content->duration_us);
    def.session.sink = log_memory_sink(&host->log);
    REQUIRE_OK(live_start(&def, &host->live, &error), error);
}

void host_load(struct host *host, struct span file, const char *edited, struct live_def def) {
    struct error error;
    *host = (struct host){0};
    REQUIRE_OK(save_load("test.save", file, &host->save, &error), error);
    REQUIRE_OK(save_define(&host->save, edited ? sessions_compile(edited) : NULL, "test.yaml",
                           &def.session, &error),
               error);
    def.session.sink = log_memory_sink(&host->log);
    REQUIRE_OK(live_start(&def, &host->live, &error), error);
}

void host_frame(struct host *host, int64_t gap_us) {
    struct error error;
    host->clock_us += gap_us;
    REQUIRE_OK(live_frame(host->live, host->clock_us, &host->frame, &error), error);
    host->ops += (int64_t)host->frame.ops.count;
    for (size_t i = 0; i < host->frame.cues.count; i++) {
        const struct live_cue *cue = &host->frame.cues.items[i];
        REQUIRE(!host->seq || cue->seq == host->seq + 1, "a gap in seq");
        host->seq = cue->seq;
        json_put(&host->cues[record_source_of(cue->kind) == RECORD_OF_AUDIO],
                 record_kinds[cue->kind].type, cue->value);
    }
    for (size_t i = 0; i < host->frame.reloads.count; i++) {
        const struct live_reloaded *reload = &host->frame.reloads.items[i];
        bytes_printf(&host->reloads, "%d:", (int)reload->tick);
        for (size_t k = 0; k < reload->adjustments.count; k++) {
            const struct adjustment *adjustment = &reload->adjustments.items[k];
            bytes_printf(&host->reloads, " %s %s", adjustment->kind,
                         adjustment->entity ? adjustment->entity : "-");
        }
        bytes_printf(&host->reloads, ";");
    }
}

void nap(int64_t for_us) {
    clock_sleep_until(clock_now_us() + for_us);
}

void host_finish(struct host *host) {
    struct error error;
    for (live_stop(host->live); !host->frame.ended; nap(200))
        host_frame(host, 0);
    REQUIRE_OK(live_finish(host->live, &host->result, &error), error);
}

void host_release(struct host *host) {
    bytes_release(&host->log);
    bytes_release(&host->cues[0]);
    bytes_release(&host->cues[1]);
    bytes_release(&host->reloads);
    save_release(&host->save);
    content_destroy(host->content);
}

void send_text(struct live *live, const char *json, uint64_t ticket) {
    struct error error;
    REQUIRE_OK(live_send(live, json, strlen(json), ticket, &error), error);
}

struct live_receipt await_receipt(struct host *host, int64_t gap_us) {
    struct live_receipt receipt;
    for (; !live_take_receipt(host->live, &receipt); nap(500))
        host_frame(host, gap_us);
    return receipt;
}

struct entity_sample sampled_entity(struct host *host, const char *name) {
    struct entity_sample entity;
    struct error error;
    REQUIRE_OK(live_sample_entity(host->live, name, &entity, &error), error);
    return entity;
}

void require_replay(const struct host *host) {
    struct replay_result replay = sessions_replay(&host->log);
    REQUIRE(!replay.divergence, "the replay diverges");
    ck_assert(replay.drift_compared);
    ck_assert_int_eq(replay.ticks, host->result.ticks);
    ck_assert_uint_eq(replay.hash, host->result.hash);
}

void require_same_cues(struct host *a, struct host *b) {
    for (size_t i = 0; i < COUNT_OF(a->cues); i++) {
        ck_assert_uint_gt(a->cues[i].size, 0);
        ck_assert(span_equal(bytes_span(&a->cues[i]), bytes_span(&b->cues[i])));
    }
}

void host_step(struct host *host, int64_t ticks) {
    struct error error;
    REQUIRE_OK(live_step(host->live, ticks, &error), error);
    do
        host_frame(host, 50000);
    while (!host->frame.paused);
}

void run_wild_frame(struct host *host, struct random *random) {
    struct error error;
    int64_t roll = random_between(random, 0, 39);
    if (roll < 4)
        live_pause(host->live, roll == 0);
    else if (roll == 4)
        live_step(host->live, 3, &error);
    else if (roll < 8)
        live_set_speed(host->live, roll == 5 ? 4000 : 1000, &error);
    host_frame(host, roll > 36 ? 150000 + random_between(random, 0, 400000) : 16667);
    nap(random_between(random, 0, 2) * 500);
}

struct live_save *begin_save(struct host *host) {
    struct live_save *save = NULL;
    struct error error;
    REQUIRE_OK(live_save(host->live, &save, &error), error);
    return save;
}

struct taken_save await_save(struct live_save *save) {
    struct taken_save taken;
    struct error error;
    REQUIRE_OK(live_save_wait(save, &taken.file, &taken.ticks, &error), error);
    return taken;
}

struct bytes save_of_recording(const struct bytes *log, int64_t ticks) {
    struct log_reader *reader = sessions_open(log);
    struct save save;
    struct bytes file = {0};
    struct error error;
    REQUIRE_OK(save_from_recording(reader, ticks, &(struct session_def){0}, &save, &error), error);
    REQUIRE_OK(save_encode(&save, &file, &error), error);
    save_release(&save);
    log_reader_destroy(reader);
    return file;
}

void require_recorded_bytes(const struct host *host, struct live_save *save) {
    struct taken_save taken = await_save(save);
    struct bytes expected = save_of_recording(&host->log, taken.ticks);
    REQUIRE(span_equal(taken.file, bytes_span(&expected)),
            "the save after %d ticks is not the recording's", (int)taken.ticks);
    bytes_release(&expected);
    live_save_release(save);
}

static enum status hold(void *context, const struct sim *sim, struct error *error) {
    struct hindrance *hindrance = context;
    (void)sim;
    (void)error;
    for (atomic_store(&hindrance->holds, true); atomic_load(&hindrance->holds);)
        nap(200);
    return STATUS_OK;
}

static void hinder(void *context) {
    struct hindrance *hindrance = context;
    struct error error;
    REQUIRE_OK(live_visit_sim(hindrance->live, hold, hindrance, &error), error);
}

void hindrance_begin(struct hindrance *hindrance, struct host *host) {
    struct error error;
    *hindrance = (struct hindrance){.live = host->live};
    REQUIRE_OK(thread_create(&hindrance->thread, hinder, hindrance, &error), error);
    while (!atomic_load(&hindrance->holds))
        nap(200);
}

void hindrance_end(struct hindrance *hindrance) {
    atomic_store(&hindrance->holds, false);
    thread_join(&hindrance->thread);
}
