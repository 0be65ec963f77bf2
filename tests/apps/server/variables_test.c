/* Clients that clear variables and add to them. */
#include "apps/server/peer.h"
#include "runtime/sessions.h"

static struct served serve(void) {
    return SERVE(scratch_write("game.yaml", "troupe: 1\nactors: {ann: {vars: "
                                            "{hunger: 5, mood: calm, a: 1, b: 1}}}\n"),
                 "--listen", "127.0.0.1:0");
}

static void require_ack(const json_t *answer) {
    REQUIRE(integer_at(answer, "ack") > 0, "%s", shown(answer));
}

static json_t *last_vars(void) {
    return sessions_at(sessions_json(TROUPE("state", "last", "--json")), "entities/ann/vars");
}

TEST(null_clears_in_json_and_in_cbor) {
    static const char clear_b[] = "\xa2\x63set\x63\x61nn\x64vars\xa1\x61\x62\xf6";
    struct served served = serve();
    struct peer json = peer_connect(served);
    struct peer cbor = peer_connect(served);
    cbor.speaks_cbor = true;
    require_ack(peer_ask(&json, "{'set': 'ann', 'vars': {'a': null, 'mood': 'null'}}"));
    peer_write(&cbor, clear_b, sizeof clear_b - 1);
    require_ack(peer_answer(&cbor));
    peer_close(&json);
    peer_close(&cbor);
    served_stop(served);
    ck_assert_str_eq(shown(last_vars()), "{'hunger':5,'mood':'null'}");
    REQUIRE_EXIT(TROUPE("replay", "last"), 0);
}

TEST(a_wrong_add_never_ends_the_session) {
    struct served served = serve();
    struct peer peer = peer_connect(served);
    REQUIRE_CONTAINS(shown(peer_ask(&peer, "{'set': 'ann', 'add': {'hungr': 1}}")), "no variable");
    REQUIRE_CONTAINS(shown(peer_ask(&peer, "{'set': 'ann', 'add': {'mood': 1}}")), "not a number");
    /* The `set` has not run yet when the `add` is checked. */
    peer_say(&peer, "{'set': 'ann', 'vars': {'gold': 1}}\n{'set': 'ann', 'add': {'gold': 2}}");
    require_ack(peer_answer(&peer));
    require_ack(peer_answer(&peer));
    /* This one is wrong only when it runs. */
    require_ack(peer_ask(&peer, "{'repeat': 1, 'steps': [{'set': 'ann', 'vars': {'a': 'x'}}, "
                                "{'set': 'ann', 'add': {'a': 1}}]}"));
    require_ack(peer_ask(&peer, "{'set': 'ann', 'add': {'hunger': 1}}"));
    peer_ask(&peer, "{'stop': true}");
    peer_close(&peer);
    struct process ended = program_wait(served.process);
    REQUIRE_EXIT(ended, 1);
    REQUIRE_CONTAINS(ended.err, "cannot add to ann.a");
    json_t *vars = last_vars();
    ck_assert(NUMBER_AT(vars, "gold") == 3 && NUMBER_AT(vars, "hunger") == 6);
    ck_assert_str_eq(TEXT_AT(vars, "a"), "x");
    REQUIRE_CONTAINS(TROUPE("replay", "last").out, "It fails in the same way");
}
