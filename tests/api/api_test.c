/* Sessions through the public header, against the program run on the same scenarios. */
#include "api/hosts.h"
#include "base/hash.h"
#include "runtime/sessions.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>

static const char *with_lua(const char *lua) {
    scratch_write("rules.lua", lua);
    return scratch_write("game.yaml", scratch_printf("%srules: rules.lua\n", hosts_scenario));
}

static void require_hash(struct process program, uint64_t hash) {
    char text[HASH_TEXT_SIZE];
    REQUIRE_EXIT(program, 0);
    ck_assert_str_eq(TEXT_AT(sessions_json(program), "hash"), hash_format(hash, text));
}

TEST_EACH(hooks_in_c_decide_as_the_same_hooks_in_lua, 2) {
    troupe_session_def def = hosts_def();
    def.threaded = index;
    def.seed = 7;
    require_hash(TROUPE("run", with_lua(hosts_lua), "--seed", "7", "--no-db", "--json"),
                 hosts_play(&def, NULL).hash);
}

static void keep_line(void *user, const char *line) {
    bytes_printf(user, "%s\n", line);
}

/* Lua draws after C has, for the same actor in the same tick, so a lost draw would show. */
TEST(the_program_replays_and_forks_a_session_without_its_hosts_code) {
    struct bytes printed = {0};
    troupe_session_def def = hosts_def();
    def.text = NULL;
    def.scenario = with_lua("function on_start() timer('ann', 'also', 0.5) print('hello') end\n"
                            "function on_timer(a) a.vars.dice = math.random(1000000) end\n");
    def.database = scratch_path("troupe.db");
    def.log = scratch_path("c.trp");
    def.print = keep_line;
    def.user = &printed;
    troupe_outcome outcome = hosts_play(&def, NULL);
    REQUIRE_CONTAINS(bytes_text(&printed), "rules.lua:1: at 0 s: hello\n");
    require_hash(TROUPE("replay", "c.trp", "--json"), outcome.hash);
    REQUIRE_CONTAINS(TROUPE("log", "c.trp", "--records", "--kind", "hook").out, "on_timer");

    /* No hook is called in the last tick, so this fork loses none. */
    require_hash(TROUPE("fork", "1", "--tick", "119", "--json"), outcome.hash);
    require_hash(TROUPE("replay", "2", "--json"), outcome.hash);
    /* This one has the timers, but nothing in C to answer them. */
    REQUIRE_EXIT(TROUPE("fork", "1", "--tick", "5"), 0);
    REQUIRE_EXIT(TROUPE("replay", "3"), 0);
    ck_assert_str_eq(sessions_sql("SELECT DISTINCT session FROM interactions WHERE name = 'visit' "
                                  "ORDER BY 1"),
                     "1\n2");
    bytes_release(&printed);
}

static void drop_deeds(void *context, int64_t tick, const struct record *record,
                       struct bytes *out) {
    (void)context;
    if (record->kind != RECORD_HOOK || tick != 15)
        bytes_append(out, record->whole.data, record->whole.size);
}

TEST(a_recording_that_has_lost_a_hooks_deeds_diverges_there) {
    troupe_session_def def = hosts_def();
    def.log = scratch_path("c.trp");
    hosts_play(&def, NULL);
    struct span file = scratch_read_bytes("c.trp");
    struct bytes log = {0};
    bytes_append(&log, file.data, file.size);
    struct bytes edited = sessions_rewrite(&log, drop_deeds, NULL);
    troupe_outcome outcome;
    ck_assert_int_eq(
        troupe_replay(scratch_write_bytes("e.trp", edited.data, edited.size), &outcome),
        TROUPE_FAILED);
    REQUIRE_CONTAINS(outcome.message, "tick 15: ");
    bytes_release(&log);
    bytes_release(&edited);
}

/* Ann sets off at tick 16, which is 533.334 ms, at 2.5 m/s along x. */
TEST_EACH(state_is_read_as_shown_and_as_decided, 2) {
    troupe_view view = index ? TROUPE_DECIDED : TROUPE_SHOWN;
    troupe_session_def def = hosts_def();
    troupe_session *session = hosts_open(&def);
    const troupe_entity *ann = NULL;
    const troupe_state *state = NULL;
    int64_t count = 0;
    while (count <= 50)
        hosts_frame(session, count++, NULL);
    ck_assert(!troupe_read_entity(session, view, "ann", &ann, NULL));
    ck_assert(!troupe_read_state(session, view, &state, NULL));
    ck_assert_int_lt(llabs(state->at_us - 1000000), 70000);
    ck_assert_int_le(llabs(ann->at.x - (1500 + (state->at_us - 533334) / 400)), 1);
    ck_assert_int_eq(troupe_entity_var(ann, "way").number, 5000);
    ck_assert_str_eq(troupe_entity_var(ann, "nearest").text, "bob");
    ck_assert_int_eq(troupe_entity_var(ann, "done").kind, TROUPE_NONE);
    ck_assert(index ? ann->busy && ann->actor : ann->move && ann->move->speed == 2500);
    ck_assert(state->entity_count == 2 && state->door_count == 1 && !state->doors[0]->open);
    ck_assert_str_eq(troupe_entity_var(state->entities[1], "heard").text, "bangann");
    ck_assert_int_eq(troupe_read_entity(session, view, "gate", &ann, NULL), TROUPE_BAD_INPUT);
    while (!hosts_frame(session, count, NULL)->ended)
        count++;
    ck_assert(!troupe_read_state(session, view, &state, NULL));
    ck_assert_str_eq(state->doors[0]->name, "gate");
    ck_assert(state->doors[0]->open && state->entities[0]->at.x == 6500);
    hosts_close(session);
}

TEST_EACH(each_command_has_one_receipt_and_the_session_replays, 2) {
    troupe_session_def def = hosts_def();
    def.threaded = index;
    def.duration_us = TROUPE_FOREVER;
    def.log = scratch_path("c.trp");
    troupe_session *session = hosts_open(&def);
    int receipts[3] = {0};
    ck_assert(!troupe_send(session, "{\"play\": {\"bob\": \"wave\"}}", 1, NULL));
    ck_assert(!troupe_send(session, "{\"play\": {\"bob\": \"wove\"}}", 2, NULL));
    for (int64_t count = 0, ended = false; !ended; count++) {
        const troupe_frame *frame = hosts_frame(session, count, NULL);
        for (size_t i = 0; i < frame->receipt_count; i++) {
            const troupe_receipt *receipt = frame->receipts[i];
            receipts[receipt->ticket]++;
            ck_assert_int_eq(receipt->status, receipt->ticket == 1 ? TROUPE_OK : TROUPE_BAD_INPUT);
            REQUIRE_CONTAINS(receipt->message, receipt->ticket == 1 ? "" : "wove");
        }
        ended = frame->ended;
        const troupe_entity *bob = NULL;
        REQUIRE(!count || (!troupe_read_entity(session, TROUPE_DECIDED, "bob", &bob, NULL) &&
                           bob->at.x == 2500),
                "bob is not in his place");
        if (count == 300)
            ck_assert(!troupe_stop(session, NULL));
    }
    ck_assert(receipts[1] == 1 && receipts[2] == 1);
    troupe_outcome outcome = hosts_close(session);
    require_hash(TROUPE("replay", "c.trp", "--json"), outcome.hash);
}

TEST(the_clock_can_be_paused_stepped_and_sped_up) {
    troupe_session_def def = hosts_def();
    troupe_session *session = hosts_open(&def);
    hosts_frame(session, 0, NULL);
    ck_assert(!troupe_pause(session, true, NULL));
    const troupe_frame *frame = hosts_frame(session, 10, NULL);
    ck_assert(frame->paused && frame->at_us == 0);
    ck_assert(!troupe_step(session, 3, NULL));
    ck_assert_int_eq(hosts_frame(session, 50, NULL)->at_us, 100000);
    ck_assert(!troupe_pause(session, false, NULL) && !troupe_set_speed(session, 2000, NULL));
    ck_assert_int_eq(hosts_frame(session, 51, NULL)->at_us, 100000 + 2 * HOST_FRAME_US);
    hosts_close(session);
}

static troupe_status note_event(void *user, troupe_hook *hook, const troupe_event *event,
                                troupe_error *error) {
    bool sees = false;
    if (event->other && troupe_hook_sees(hook, event->actor, event->other, &sees, error))
        return TROUPE_FAILED;
    bytes_printf(user, "%s %s %s %s%s", event->hook, event->actor, event->name ? event->name : "-",
                 event->other ? event->other : "-", sees ? " seen" : "");
    if (event->level)
        bytes_printf(user, " %d %d", (int)event->level, event->rising);
    for (size_t i = 0; i < event->role_count; i++)
        bytes_printf(user, " %s=%s", event->roles[i].role, event->roles[i].entity);
    bytes_append_text(user, "\n");
    return TROUPE_OK;
}

TEST(each_hook_is_told_what_happened) {
    struct bytes told = {0};
    troupe_session_def def = {
        .size = sizeof def,
        .text =
            "troupe: 1\nduration: 12\n"
            "zones: {rug: {box: [[-1, 1], [1, 3]]}}\n"
            "actors:\n"
            "  ann: {at: [0, 0], sight: {range: 4}}\n"
            "  bob: {at: [0, 6], vars: {heat: {value: 0, rate: 1, levels: [2.5]}}}\n"
            "interactions:\n"
            "  pass: {roles: [who], steps: [{route: who, to: [0, 2]}, {route: who, to: [0, 6]}]}\n"
            "script: [{at: 0, do: pass, with: {who: bob}}]\n",
        .user = &told};
    def.on_idle = def.on_see = def.on_lose = def.on_enter = def.on_leave = def.on_cross =
        def.on_done = note_event;
    hosts_play(&def, NULL);
    static const char *const lines[] = {
        "on_idle ann - -\n",           "on_see ann - bob seen\n",      "on_lose ann - bob\n",
        "on_enter bob rug -\n",        "on_cross bob heat - 2500 1\n", "on_leave bob rug -\n",
        "on_done bob pass - who=bob\n"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        REQUIRE_CONTAINS(bytes_text(&told), lines[i]);
    bytes_release(&told);
}

struct job {
    troupe_session_def def;
    struct bytes cues;
    troupe_outcome outcome;
};

static struct job job_with_seed(uint64_t seed) {
    struct job job = {.def = hosts_def()};
    job.def.seed = seed;
    return job;
}

static void *run_job(void *context) {
    struct job *job = context;
    job->outcome = hosts_play(&job->def, &job->cues);
    return NULL;
}

static void require_as_alone(struct job *job) {
    struct job alone = {.def = job->def};
    run_job(&alone);
    ck_assert(job->cues.size && span_equal(bytes_span(&job->cues), bytes_span(&alone.cues)));
    require_hash(TROUPE("run", with_lua(hosts_lua), "--no-db", "--json", "--seed",
                        scratch_printf("%d", (int)job->def.seed)),
                 job->outcome.hash);
    bytes_release(&job->cues);
    bytes_release(&alone.cues);
}

TEST(two_sessions_that_take_turns_match_separate_processes) {
    struct job jobs[] = {job_with_seed(1), job_with_seed(2)};
    troupe_session *sessions[] = {hosts_open(&jobs[0].def), hosts_open(&jobs[1].def)};
    for (int64_t count = 0; count < 2 * INT64_C(210); count++)
        hosts_frame(sessions[count % 2], count / 2, &jobs[count % 2].cues);
    for (size_t i = 0; i < 2; i++) {
        jobs[i].outcome = hosts_close(sessions[i]);
        require_as_alone(&jobs[i]);
    }
    ck_assert(jobs[0].outcome.hash != jobs[1].outcome.hash);
}

TEST(two_sessions_on_two_threads_match_separate_processes) {
    struct job jobs[] = {job_with_seed(1), job_with_seed(2)};
    pthread_t thread;
    ck_assert(!pthread_create(&thread, NULL, run_job, &jobs[0]));
    run_job(&jobs[1]);
    ck_assert(!pthread_join(thread, NULL));
    require_as_alone(&jobs[0]);
    require_as_alone(&jobs[1]);
}

TEST(a_german_host_gets_the_same_hashes_and_cues) {
    REQUIRE_EXIT(program_shell("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8"), 0);
    struct job jobs[] = {job_with_seed(1),
                         {.def = {sizeof(troupe_session_def), with_lua(hosts_lua), .seed = 1}}};
    setenv("LOCPATH", scratch_folder(), 1);
    ck_assert(setlocale(LC_ALL, "de_DE.UTF-8") && *localeconv()->decimal_point == ',');
    run_job(&jobs[0]);
    run_job(&jobs[1]);
    ck_assert(setlocale(LC_ALL, "C"));
    require_as_alone(&jobs[0]);
    require_as_alone(&jobs[1]);
}

TEST(a_definition_may_be_of_an_older_or_a_newer_size) {
    struct {
        troupe_session_def def;
        void *later;
    } newer = {hosts_def(), NULL};
    troupe_session *session = NULL;
    troupe_error error;
    uint64_t with_hooks = hosts_play(&newer.def, NULL).hash;
    newer.def.size = sizeof newer;
    ck_assert(hosts_play(&newer.def, NULL).hash == with_hooks);
    newer.later = &error;
    ck_assert_int_eq(troupe_open(&newer.def, &session, &error), TROUPE_NEWER);
    newer.def.size = offsetof(troupe_session_def, on_start);
    require_hash(TROUPE("run", scratch_write("plain.yaml", hosts_scenario), "--no-db", "--json"),
                 hosts_play(&newer.def, NULL).hash);
    newer.def.size = 0;
    ck_assert_int_eq(troupe_open(&newer.def, &session, &error), TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "`size`");
}

TEST(a_log_overwrites_neither_the_scenario_nor_the_database) {
    const char *scenario = scratch_write("game.yaml", hosts_scenario);
    const char *database = scratch_path("troupe.db");
    const char *logs[] = {scratch_path("./game.yaml"), scratch_path("./troupe.db")};
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        troupe_session *session = NULL;
        troupe_session_def def = {sizeof def, scenario, .log = logs[i], .database = database};
        troupe_run_def run = {sizeof run, scenario, .log = logs[i], .database = database};
        ck_assert_int_eq(troupe_open(&def, &session, NULL), TROUPE_BAD_INPUT);
        ck_assert_int_eq(troupe_run(&run, NULL), TROUPE_BAD_INPUT);
    }
    troupe_run_def slip = {sizeof slip, scenario, .log = database};
    ck_assert_int_eq(troupe_run(&slip, NULL), TROUPE_BAD_INPUT);
    ck_assert_str_eq(scratch_read(scenario), hosts_scenario);
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM sessions"), "0");
}

TEST(a_headless_run_is_held_to_its_expectations) {
    troupe_outcome outcome;
    troupe_run_def def = {sizeof def, .duration_us = 1000000};
    def.scenario = scratch_write("e.yaml", "troupe: 1\nexpect: {a: SELECT 1, b: SELECT 0}\n");
    ck_assert_int_eq(troupe_run(&def, &outcome), TROUPE_FAILED);
    ck_assert_str_eq(outcome.message, "1 of 2 expectations failed, first \"b\"");
    ck_assert_int_eq(outcome.ticks, 30);
    scratch_write("e.yaml", "troupe: 1\nvars: {on: true}\nnever: {c: {var: world.on}}\n");
    ck_assert_int_eq(troupe_run(&def, &outcome), TROUPE_FAILED);
    REQUIRE_CONTAINS(outcome.message, "first \"c\", broken at 0 s");
    scratch_write("e.yaml", "troupe: 1\nexpect: {a: SELECT 1}\n");
    ck_assert_int_eq(troupe_run(&def, &outcome), TROUPE_OK);
}

struct meddler {
    troupe_session *session;
    troupe_hook *hook;
};

#define REFUSED(call) REQUIRE((call) == TROUPE_BAD_INPUT, "%s was not refused", #call)

static troupe_status meddle(void *user, troupe_hook *hook, const troupe_event *event,
                            troupe_error *error) {
    struct meddler *meddler = user;
    const troupe_frame *frame = NULL;
    const troupe_path *path = NULL;
    troupe_point at = {0};
    int64_t number = 0;
    (void)event;
    meddler->hook = hook;
    REFUSED(troupe_next_frame(meddler->session, 0, &frame, NULL));
    REFUSED(troupe_close(meddler->session, NULL));
    REFUSED(troupe_hook_command(hook, NULL, NULL));
    REFUSED(troupe_hook_command(hook, "{\"ui\": \"\xff\"}", NULL));
    REFUSED(troupe_hook_start(hook, "\xff", NULL, 0, NULL));
    REFUSED(troupe_hook_start(hook, "visit", NULL, 2, NULL));
    REFUSED(troupe_hook_set_var(hook, "ann", "x", (troupe_value){TROUPE_TEXT, 0, NULL}, NULL));
    REFUSED(troupe_hook_set_var(hook, "ann", "x", (troupe_value){TROUPE_NUMBER, INT64_MIN, 0}, 0));
    REFUSED(troupe_hook_timer(hook, "ann", "x", INT64_MAX, NULL));
    REFUSED(troupe_hook_random(hook, 1, 0, &number, NULL));
    REFUSED(troupe_hook_path(hook, at, (troupe_point){INT32_MIN, 0, 0}, false, &path, NULL));
    ck_assert(!troupe_hook_random(hook, INT64_MIN, INT64_MAX, &number, NULL));
    ck_assert(!troupe_hook_place(hook, "gate", &at, NULL) && at.x == 4500);
    return troupe_hook_place(hook, "nobody\xff", &at, error);
}

TEST_EACH(misuse_is_refused_and_a_hook_that_fails_ends_the_session, 2) {
    struct meddler meddler = {0};
    troupe_session_def def = hosts_def();
    def.threaded = index;
    def.user = &meddler;
    def.on_timer = meddle;
    def.log = scratch_path("c.trp");
    const troupe_frame *frame = NULL;
    troupe_outcome outcome;
    troupe_error error;
    REFUSED(troupe_open(NULL, &meddler.session, NULL));
    REFUSED(troupe_open(&def, NULL, NULL));
    REFUSED(troupe_next_frame(NULL, 0, &frame, NULL));
    REFUSED(troupe_run(NULL, NULL));
    REFUSED(troupe_replay(NULL, NULL));
    ck_assert(!troupe_close(NULL, NULL));
    troupe_session *session = meddler.session = hosts_open(&def);
    REFUSED(troupe_send(session, NULL, 0, NULL));
    REFUSED(troupe_set_speed(session, 0, NULL));
    REFUSED(troupe_step(session, -1, NULL));
    for (int64_t count = 0; !troupe_next_frame(session, count * HOST_FRAME_US, &frame, &error);)
        REQUIRE(++count && !frame->ended, "it ended well");
    ck_assert(frame->ended);
    ck_assert_str_eq(error.message,
                     "the host's on_timer for ann failed at 0.5 s: nobody? does not exist");
    REFUSED(troupe_hook_command(meddler.hook, "{\"dump\": \"late\"}", NULL));
    ck_assert_int_eq(troupe_close(session, &outcome), TROUPE_FAILED);
    ck_assert_str_eq(outcome.message, error.message);
    ck_assert_int_eq(outcome.ticks, 15);
    ck_assert_int_eq(troupe_replay(def.log, &outcome), TROUPE_FAILED);
    ck_assert_str_eq(outcome.message,
                     scratch_printf("tick 15: it fails in the same way: %s", error.message));
}
