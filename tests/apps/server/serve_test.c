/* `troupe serve` as its clients see it. */
#include "apps/server/peer.h"
#include "support/test.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/socket.h>

static const char scenario[] = "troupe: 1\n"
                               "clips: {sway: {length: 1, loop: true, interruptible: true}}\n"
                               "sounds: {whirr: {}}\n"
                               "objects: {pump: {at: [9, 9], hum: whirr}}\n"
                               "actors: {ann: {at: [1, 1], vars: {mood: 0.5}}, cat: {at: [5, 5]},\n"
                               "         bob: {at: [3, 1], vars: {count: 0}}}\n"
                               "listener: ann\n"
                               "script: [{at: 0, play: {cat: sway}, for: 600}]\n";

static struct served serve(const char *option) {
    return SERVE(scratch_write("game.yaml", scenario), "--listen", "127.0.0.1:0", option);
}

static const char *query(const char *sql) {
    struct process process = TROUPE("sql", sql, "--csv");
    REQUIRE_EXIT(process, 0);
    const char *row = strchr(process.out, '\n') + 1;
    return scratch_printf("%.*s", (int)strcspn(row, "\r\n"), row);
}

static void require_ack(const json_t *answer) {
    REQUIRE(integer_at(answer, "ack") > 0 && integer_at(answer, "tick") >= 0, "%s", shown(answer));
}

static void require_replay(const char *session) {
    struct process replay = TROUPE("replay", session);
    REQUIRE_EXIT(replay, 0);
}

TEST(answers_come_in_order_with_their_ids_even_after_a_half_close) {
    struct served served = serve(NULL);
    struct peer peer = peer_connect(served);
    peer_say(&peer, "{'route': 'ann', 'to': [2, 2], 'speed': 2, 'id': {'a': [null]}}\n"
                    "nonsense\n"
                    "{'id': 'b', 'route': 'anne', 'to': [2, 2]}\n"
                    "{'id': null, 'tune': 'whirr', 'max': 8}\n"
                    "{'id': 5, 'dump': 'look'}\n"
                    "{'subscibe': 'cues'}\n"
                    "{'step': 0.5}");
    shutdown(peer.socket, SHUT_WR);
    require_ack(peer_next(&peer));
    ck_assert_str_eq(shown(json_object_get(peer.last, "id")), "{'a':[null]}");
    REQUIRE_CONTAINS(text_at(peer_next(&peer), "error"), "bad JSON");
    REQUIRE_CONTAINS(text_at(peer_next(&peer), "error"), "anne");
    ck_assert_str_eq(text_at(peer.last, "id"), "b");
    require_ack(peer_next(&peer));
    ck_assert(json_is_null(json_object_get(peer.last, "id")));
    require_ack(peer_next(&peer));
    ck_assert_str_eq(text_at(json_object_get(peer.last, "dump"), "reason"), "look");
    REQUIRE_CONTAINS(text_at(peer_next(&peer), "error"), "did you mean \"subscribe\"");
    REQUIRE_CONTAINS(text_at(peer_next(&peer), "error"), "whole number");
    ck_assert_ptr_null(peer_next(&peer));
    peer_close(&peer);
    served_stop(served);
    ck_assert_str_eq(query("SELECT count(*) FROM inputs WHERE origin = 'client'"), "3");
    ck_assert_str_eq(query("SELECT reason FROM queue_dumps"), "look");
}

TEST(json_and_cbor_subscribers_get_the_same_cues) {
    static const char subscribe[] = "\xa2\x69subscribe\x64"
                                    "cues\x62id\x42xy";
    static const char route[] = "\xa2\x65route\x63"
                                "ann\x62to\x82\xf9\x3e\x00\x01";
    struct served served = serve("--paused");
    struct peer json = peer_connect(served);
    struct peer cbor = peer_connect(served);
    cbor.speaks_cbor = true;
    peer_write(&cbor, subscribe, sizeof subscribe - 1);
    ck_assert_str_eq(text_at(peer_next(&cbor), "id"), "2 bytes");
    ck_assert_int_eq(integer_at(cbor.last, "protocol"), 1);
    ck_assert_int_eq(integer_at(cbor.last, "session"), 1);
    ck_assert_int_eq(integer_at(cbor.last, "tick_rate"), 30);
    peer_say(&json, "{'subscribe': 'cues'}\n{'pause': false}");
    peer_cue(&json, "state");
    int64_t seq = integer_at(peer_cue(&json, "clip"), "seq");
    peer_cue(&cbor, "clip");
    peer_write(&cbor, route, sizeof route - 1);
    for (; strcmp(text_at(json.last, "cue"), "stop") != 0; seq++) {
        REQUIRE(json_equal(json.last, cbor.last), "%s, %s", shown(json.last), shown(cbor.last));
        ck_assert_int_eq(integer_at(json.last, "seq"), seq);
        ck_assert(json_is_number(json_object_get(json.last, "at_ms")));
        while (integer_at(peer_next(&json), "seq") < 0)
            continue;
        while (integer_at(peer_next(&cbor), "seq") < 0)
            require_ack(cbor.last);
    }
    ck_assert_str_eq(shown(json_object_get(cbor.last, "at")), "[1.5,0,1]");
    peer_close(&json);
    peer_close(&cbor);
    served_stop(served);
}

TEST(a_state_and_the_cues_after_it_miss_nothing_and_double_nothing) {
    struct served served = serve("--no-db");
    struct peer driver = peer_connect(served);
    struct peer late[5];
    enum { EACH = 20, LAST = EACH * COUNT_OF(late) };
    peer_ask(&driver, "{'step': 1}"); /* so that the cat's clip has begun */
    peer_ask(&driver, "{'pause': false}");
    for (size_t i = 0; i < COUNT_OF(late); i++) {
        for (int j = 0; j < EACH; j++)
            peer_say(&driver, "{'set': 'bob', 'add': {'count': 1}}");
        require_ack(peer_answer(&driver));
        late[i] = peer_connect(served);
        peer_say(&late[i], "{'subscribe': 'cues'}");
        for (int j = 1; j < EACH; j++)
            require_ack(peer_answer(&driver));
    }
    for (struct peer *peer = late; peer < late + COUNT_OF(late); peer++) {
        int64_t seq = integer_at(peer_next(peer), "seq");
        ck_assert_int_eq(integer_at(peer_next(peer), "seq"), ++seq);
        const json_t *entities = json_object_get(peer->last, "entities");
        ck_assert_str_eq(shown(json_object_get(json_object_get(entities, "ann"), "vars")),
                         "{'mood':0.5}");
        REQUIRE_CONTAINS(shown(json_object_get(entities, "cat")), "'clip':'sway','part':null");
        const json_t *vars = json_object_get(json_object_get(entities, "bob"), "vars");
        for (int64_t count = json_integer_value(json_object_get(vars, "count")); count < LAST;) {
            ck_assert_int_eq(integer_at(peer_next(peer), "seq"), ++seq);
            if (!strcmp(text_at(peer->last, "cue"), "vars"))
                ck_assert_int_eq(integer_at(json_object_get(peer->last, "vars"), "count"), ++count);
        }
        peer_close(peer);
    }
    peer_close(&driver);
    served_stop(served);
}

/* The stall makes the `set` of 1 s show at 1.5 s, by when it has gained 1. */
TEST(a_variable_that_changes_by_itself_comes_with_its_trend) {
    const char *path = scratch_write(
        "heat.yaml", "troupe: 1\nactors: {ann: {vars: {age: 30}}}\nstalls: [{at: 1, for: 0.5}]\n"
                     "script: [{at: 1, set: ann, vars: {heat: {value: 5, rate: 2, max: 90}}}]\n");
    struct served served = SERVE(path, "--no-db", "--paused", "--listen", "0");
    struct peer peer = peer_connect(served);
    peer_say(&peer, "{'subscribe': 'cues'}\n{'speed': 100}\n{'step': 60}");
    REQUIRE_CONTAINS(shown(peer_cue(&peer, "vars")),
                     "'vars':{'heat':6},'trends':{'heat':{'rate':2,'max':90}}");
    ck_assert_int_eq(integer_at(peer_answer(&peer), "tick"), 60);
    const char *state = shown(peer_ask(&peer, "{'state': true}"));
    REQUIRE_CONTAINS(state, "'vars':{'age':30,'heat':7},");
    REQUIRE_CONTAINS(state, "'trends':{'heat':{'rate':2,'max':90}}");
    peer_close(&peer);
    served_stop(served);
}

TEST(operations_are_sent_as_they_are_decided) {
    struct served served = serve(NULL);
    struct peer peer = peer_connect(served);
    peer_say(&peer, "{'subscribe': 'ops'}\n{'route': 'bob', 'to': [4, 1]}");
    while (strcmp(text_at(peer_next(&peer), "kind"), "route") != 0)
        continue;
    const char *seen = scratch_printf("%" PRId64 ",%" PRId64 ",%s", integer_at(peer.last, "op"),
                                      integer_at(peer.last, "tick"), text_at(peer.last, "actor"));
    peer_close(&peer);
    served_stop(served);
    ck_assert_str_eq(query("SELECT op, tick, actor FROM ops WHERE kind = 'route'"), seen);
}

TEST(a_pause_holds_the_clock_and_commands_but_no_other_answer) {
    struct served served = serve("--paused");
    struct peer peer = peer_connect(served);
    peer_say(&peer, "{'subscribe': 'cues'}");
    ck_assert_int_eq(integer_at(peer_ask(&peer, "{'step': 3}"), "tick"), 3);
    peer_say(&peer, "{'ui': 'hello', 'from': 'ann', 'id': 1}");
    ck_assert_int_eq(integer_at(peer_cue(&peer, "clock"), "at_ms"), 100);
    ck_assert(json_is_true(json_object_get(peer.last, "paused")));
    REQUIRE_CONTAINS(shown(peer_ask(&peer, "{'speed': 2.5}")), "'paused':true,'speed':2.5");
    REQUIRE_CONTAINS(shown(peer_ask(&peer, "{'state': true}")), "'bob':{'at':[3,0,1]");
    REQUIRE_CONTAINS(shown(peer_ask(&peer, "{'dump': 'still'}")), "'entries':[");
    REQUIRE_CONTAINS(text_at(peer_ask(&peer, "{'speed': 0}"), "error"), "from 0.01 to 100");
    require_ack(peer_ask(&peer, "{'stop': true}"));
    REQUIRE_CONTAINS(shown(peer_answer(&peer)), "'ok':true");
    peer_cue(&peer, "end");
    ck_assert_str_eq(query("SELECT status FROM sessions"), "complete");
    ck_assert_ptr_null(peer_next(&peer));
    peer_close(&peer);
    struct process ended = program_wait(served.process);
    REQUIRE_EXIT(ended, 0);
}

static const char stopped_sql[] = "SELECT group_concat(command ->> 'steer') FROM inputs WHERE "
                                  "command ->> 'velocity' = '[0,0]'";

TEST(an_actor_stops_when_its_last_steerer_leaves) {
    struct served served = serve(NULL);
    struct peer first = peer_connect(served);
    struct peer second = peer_connect(served);
    require_ack(peer_ask(&first, "{'steer': 'ann', 'velocity': [1, 0]}"));
    require_ack(peer_ask(&first, "{'steer': 'bob', 'velocity': [1, 0]}"));
    require_ack(peer_ask(&second, "{'steer': 'bob', 'velocity': [0, 1]}"));
    ck_assert(*text_at(peer_ask(&second, "{'steer': 'ann', 'velocity': 7}"), "error"));
    peer_close(&first);
    while (!strstr(query(stopped_sql), "ann"))
        require_ack(peer_ask(&second, "{'cancel': 'pump'}"));
    served_stop(served);
    peer_close(&second);
    ck_assert_str_eq(query(stopped_sql), "ann");
    require_replay("1");
}

TEST(a_session_of_several_clients_replays_and_plays_back) {
    static const char *const actors[] = {"ann", "bob", "cat"};
    struct served served = serve(NULL);
    struct peer peers[COUNT_OF(actors)];
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        peers[i] = peer_connect(served);
    for (int round = 0; round < 5; round++) {
        for (size_t i = 0; i < COUNT_OF(peers); i++)
            peer_say(&peers[i], scratch_printf("{'route': '%s', 'to': 'random', 'within': 3}\n"
                                               "{'ui': 'round %d', 'from': 'pump'}",
                                               actors[(i + (size_t)round) % 3], round));
        for (size_t i = 0; i < 2 * COUNT_OF(peers); i++)
            require_ack(peer_answer(&peers[i / 2]));
    }
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        peer_close(&peers[i]);
    served_stop(served);
    require_replay("1");

    served = SERVE("--replay", "1", "--paused", "--listen", "0");
    struct peer viewer = peer_connect(served);
    ck_assert(*text_at(peer_ask(&viewer, "{'remove': 'ann'}"), "error"));
    peer_say(&viewer, "{'subscribe': 'cues'}\n{'speed': 10}\n{'pause': false}");
    ck_assert_int_eq(integer_at(peer_cue(&viewer, "hello"), "session"), 1);
    int texts = 0;
    while (peer_next(&viewer))
        texts += !strcmp(text_at(viewer.last, "cue"), "ui");
    ck_assert_int_eq(texts, 15);
    peer_close(&viewer);
    struct process ended = program_wait(served.process);
    REQUIRE_EXIT(ended, 0);
    ck_assert_str_eq(query("SELECT count(*) FROM sessions"), "1");
}

TEST(what_was_acknowledged_survives_a_kill_and_can_be_resumed) {
    struct served served = serve(NULL);
    struct peer peer = peer_connect(served);
    for (int i = 1; i <= 10; i++)
        require_ack(peer_ask(&peer, scratch_printf("{'set': 'bob', 'vars': {'count': %d}}", i)));
    require_ack(peer_ask(&peer, "{'steer': 'ann', 'velocity': [1, 0]}"));
    kill(served.process.pid, SIGKILL);
    program_wait(served.process);
    peer_close(&peer);
    ck_assert_str_eq(query("SELECT count(*), (SELECT status FROM sessions) FROM inputs WHERE "
                           "origin = 'client'"),
                     "11,interrupted");
    struct process replay = TROUPE("replay", "1", "--json");
    REQUIRE_CONTAINS(replay.out, "\"divergence\": null");

    served = SERVE("--resume", "last", "--listen", "0");
    peer = peer_connect(served);
    REQUIRE_CONTAINS(shown(peer_ask(&peer, "{'state': true}")), "'count':10");
    require_ack(peer_ask(&peer, "{'remove': 'bob'}"));
    peer_close(&peer);
    served_stop(served);
    require_replay("2");
    ck_assert_str_eq(query(stopped_sql), "ann");
}

TEST(the_end_says_why_a_session_failed) {
    scratch_write("rules.lua", "function on_start() error('no stage') end\n");
    const char *path = scratch_write("bad.yaml", "troupe: 1\nrules: rules.lua\n");
    struct served served = SERVE(path, "--no-db", "--paused", "--listen", "0");
    struct peer peer = peer_connect(served);
    peer_say(&peer, "{'subscribe': 'cues'}\n{'pause': false}");
    REQUIRE_CONTAINS(text_at(peer_cue(&peer, "end"), "reason"), "no stage");
    peer_close(&peer);
    struct process ended = program_wait(served.process);
    REQUIRE_EXIT(ended, 1);
}

TEST(an_expectation_fails_a_served_session) {
    const char *path = scratch_write("never.yaml", "troupe: 1\nexpect: {never: SELECT 0}\n");
    struct process whole = TROUPE("serve", path, "--listen", "0", "--duration", "0.1");
    REQUIRE_EXIT(whole, 1);
}
