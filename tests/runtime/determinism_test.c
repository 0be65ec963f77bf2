/* Nothing but the scenario, the seed and the inputs decides. */
#include "runtime/replay/replay.h"
#include "runtime/sessions.h"
#include "runtime/sim_driver.h"
#include "troupe.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static struct bytes plain_log(const struct content *content, enum session_mode mode) {
    struct bytes log = sessions_record(content, (struct session_def){.mode = mode});
    struct bytes plain = sessions_decompress(&log);
    bytes_release(&log);
    return plain;
}

TEST_EACH(one_thread_and_three_write_the_same_log, 2) {
    struct content *content =
        sessions_compile(index ? scratch_read(source_path("examples/plaza.yaml")) : busy_scenario);
    struct bytes single = plain_log(content, SESSION_SINGLE);
    struct bytes threaded = plain_log(content, SESSION_THREADED);
    ck_assert(single.size > 10000 && span_equal(bytes_span(&single), bytes_span(&threaded)));
    bytes_release(&single);
    bytes_release(&threaded);
    content_destroy(content);
}

struct job {
    const char *scenario;
    troupe_status status;
    troupe_outcome outcome;
};

static void *run_job(void *context) {
    struct job *job = context;
    job->status =
        troupe_run(&(troupe_run_def){.size = sizeof(troupe_run_def), .scenario = job->scenario},
                   &job->outcome);
    return NULL;
}

static void require_as_in_its_own_process(const struct job *job) {
    char hash[HASH_TEXT_SIZE];
    REQUIRE(job->status == TROUPE_OK, "%s", job->outcome.message);
    ck_assert_str_eq(
        hash_format(job->outcome.hash, hash),
        TEXT_AT(sessions_json(TROUPE("run", job->scenario, "--no-db", "--json")), "hash"));
}

TEST(sessions_in_turn_and_at_once_match_separate_processes) {
    const char *paths[] = {scratch_write("busy.yaml", busy_scenario),
                           source_path("examples/plaza.yaml")};
    struct job jobs[4];
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        jobs[i] = (struct job){.scenario = paths[i % 2]};
    run_job(&jobs[0]);
    run_job(&jobs[1]);
    for (size_t i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_job, &jobs[2 + i]), 0);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        require_as_in_its_own_process(&jobs[i]);
}

static int make_locale(const char *const *arguments) {
    execlp("localedef", "localedef", "-i", "de_DE", "-f", "UTF-8", arguments[0], (char *)NULL);
    return 127;
}

TEST(a_host_with_decimal_commas_gets_the_same_session) {
    struct process made = program_wait(
        program_fork(make_locale, (const char *const[]){scratch_path("de_DE.UTF-8"), NULL}));
    REQUIRE_EXIT(made, 0);
    struct job job = {.scenario = scratch_write("busy.yaml", busy_scenario)};
    struct process run = TROUPE("run", job.scenario, "--log", "busy.trp", "--no-db");
    REQUIRE_EXIT(run, 0);
    setenv("LOCPATH", scratch_folder(), 1);
    ck_assert(setlocale(LC_NUMERIC, "de_DE.UTF-8") && *localeconv()->decimal_point == ',');
    run_job(&job);
    troupe_outcome replayed;
    troupe_status status = troupe_replay(scratch_path("busy.trp"), &replayed);
    ck_assert(setlocale(LC_NUMERIC, "C"));
    REQUIRE(status == TROUPE_OK, "%s", replayed.message);
    require_as_in_its_own_process(&job);
}

TEST(the_library_reports_bad_input_in_its_outcome) {
    troupe_outcome outcome;
    ck_assert_int_eq(troupe_run(&(troupe_run_def){.scenario = "x"}, &outcome), TROUPE_BAD_INPUT);
    ck_assert_int_eq(troupe_replay(scratch_write("no.trp", "not a recording"), &outcome),
                     TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(outcome.message, "no.trp");
    REQUIRE_CONTAINS(TROUPE("--version").out, troupe_version());
}

/* Runs on from the snapshot, if there is one, to that tick, and appends each tick's hash. */
static void decide_until(struct sim_driver *sim_driver, int64_t ticks, struct bytes *hashes) {
    struct error error;
    while (sim_summary(sim_driver->sim).ticks < ticks) {
        REQUIRE_OK(sim_driver_tick(sim_driver, &error), error);
        bytes_append(hashes, &sim_driver->tick.mark.hash, sizeof(uint64_t));
    }
}

enum { BUSY_TICKS = 720 };

static int go_on_from_snapshot(const char *const *arguments) {
    struct content *content = sessions_compile(busy_scenario);
    struct span saved = scratch_read_bytes(arguments[0]);
    struct snapshot start = {.ticks = strtol(arguments[1], NULL, 10)};
    struct session_def def = {.content = content, .seed = content->seed, .start = &start};
    struct sim_driver sim_driver;
    struct bytes hashes = {0};
    struct error error;
    bytes_append(&start.sim, saved.data, saved.size);
    REQUIRE_OK(sim_driver_start(&sim_driver, &def, &error), error);
    snapshot_release(&start);
    def.start = NULL;
    decide_until(&sim_driver, BUSY_TICKS, &hashes);
    scratch_write_bytes("hashes", hashes.data, hashes.size);
    bytes_release(&hashes);
    sim_driver_release(&sim_driver);
    content_destroy(content);
    return 0;
}

static int save_snapshot(const char *const *arguments) {
    struct content *content = sessions_compile(busy_scenario);
    struct session_def def = {.content = content, .seed = content->seed};
    struct sim_driver sim_driver;
    struct bytes hashes = {0};
    struct bytes snapshot = {0};
    struct error error;
    REQUIRE_OK(sim_driver_start(&sim_driver, &def, &error), error);
    decide_until(&sim_driver, strtol(arguments[0], NULL, 10), &hashes);
    REQUIRE_OK(sim_save(sim_driver.sim, &snapshot, &error), error);
    hashes.size = 0;
    decide_until(&sim_driver, BUSY_TICKS, &hashes);
    scratch_write_bytes("snapshot", snapshot.data, snapshot.size);
    scratch_write_bytes("unbroken", hashes.data, hashes.size);
    bytes_release(&hashes);
    bytes_release(&snapshot);
    sim_driver_release(&sim_driver);
    content_destroy(content);
    return 0;
}

TEST_EACH(a_snapshot_restored_in_another_process_gives_every_later_hash, 12) {
    struct random random = random_stream((uint64_t)index, NULL, "tick");
    const char *tick = scratch_printf("%d", (int)random_between(&random, 1, 450));
    struct process first =
        program_wait(program_fork(save_snapshot, (const char *const[]){tick, NULL}));
    REQUIRE_EXIT(first, 0);
    struct process second = program_wait(
        program_fork(go_on_from_snapshot, (const char *const[]){"snapshot", tick, NULL}));
    REQUIRE_EXIT(second, 0);
    REQUIRE(span_equal(scratch_read_bytes("hashes"), scratch_read_bytes("unbroken")),
            "restored at tick %s", tick);
}

TEST(an_audit_of_a_sound_scenario_passes_every_way) {
    struct process audit = TROUPE("audit", scratch_write("busy.yaml", busy_scenario), "--json");
    REQUIRE_EXIT(audit, 0);
    json_t *result = sessions_json(audit);
    ck_assert_uint_eq(json_array_size(sessions_at(result, "checks")), 6);
    ck_assert(NUMBER_AT(result, "checks/2/ticks") == BUSY_TICKS && !scratch_exists("troupe.db"));
}

/* Its answers drift with the number that it has given, as a cache that leaks into them would. */
static enum status wayward_path(void *context, const struct path_question *question,
                                struct way *way, struct error *error) {
    struct point *line = context;
    (void)error;
    line[0] = question->from;
    line[1] = (struct point){line[1].x + 1, 0, 1500};
    way->points = (struct points){line, 2};
    return STATUS_OK;
}

static void count_failure(void *context, const struct audit_finding *finding) {
    const struct divergence *divergence = finding->diff.divergence;
    if (!audit_passed(finding) && divergence->tick == 0 &&
        strcmp(divergence->differences.items[0].entity, "guard") == 0)
        ++*(int *)context;
}

TEST(an_audit_finds_answers_that_depend_on_history) {
    struct content *content = sessions_compile(busy_scenario);
    struct point line[2] = {{0}, {1500, 0, 1500}};
    struct session_def def = {
        .content = content, .ticks = SOME_INT(30), .provider = {wayward_path, NULL, line}};
    struct error error;
    int failures = 0;
    REQUIRE_OK(audit_run(&def, count_failure, &failures, &error), error);
    ck_assert_int_eq(failures, 6);
    content_destroy(content);
}
