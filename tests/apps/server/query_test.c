/* Queries and outcomes on the socket. */
#include "apps/server/peer.h"
#include "support/test.h"

static struct served serve_paused(void) {
    return SERVE(scratch_write("game.yaml", "troupe: 1\n"
                                            "level: {text: \"......#.\\n......#.\"}\n"
                                            "objects: {box: {at: [4.5, 1.5], solid: [1, 1, 0.5]}}\n"
                                            "actors: {ann: {at: [0.5, 0.5], sight: {}}}\n"),
                 "--listen", "127.0.0.1:0", "--paused", "--log", "a.trp");
}

/* Leaves out the time, which depends on how far ahead the simulation is. */
static const char *ask(struct peer *peer, const char *json) {
    json_t *answer = peer_ask(peer, json);
    if (!json_object_get(answer, "error"))
        ck_assert(!json_object_del(answer, "tick") && !json_object_del(answer, "at_ms"));
    return shown(answer);
}

TEST(a_paused_server_answers_queries) {
    struct served served = serve_paused();
    struct peer peer = peer_connect(served);
    ck_assert_str_eq(ask(&peer, "{'query': 'path', 'from': 'ann', 'to': [3.5, 0.5], 'near': 1}"),
                     "{'ok':true,'reachable':true,'length_m':2,"
                     "'points':[[0.5,0,0.5],[2.5,0,0.5]],'crossings':[]}");
    ck_assert_str_eq(ask(&peer, "{'query': 'path', 'from': [1, 1], 'to': [7.5, 1], 'id': 4}"),
                     "{'ok':true,'reachable':false,'id':4}");
    ck_assert_str_eq(ask(&peer, "{'query': 'fit', 'like': 'box', 'to': [4, 1.5], 'face': 180}"),
                     "{'ok':true,'fits':false,'blocked_by':'box','at':[4,0,1.5],'facing':180}");
    ck_assert_str_eq(ask(&peer, "{'query': 'fit', 'entity': 'box', 'to': [4, 1.5]}"),
                     "{'ok':true,'fits':true,'at':[4,0,1.5],'facing':0}");
    ck_assert_str_eq(ask(&peer, "{'query': 'sight', 'target': 'box'}"),
                     "{'ok':true,'sees':true,'sightings':[{'watcher':'ann','target':'box',"
                     "'distance_m':4.123,'noticed':false}]}");
    REQUIRE_CONTAINS(ask(&peer, "{'query': 'pth'}"), "path");
    REQUIRE_CONTAINS(ask(&peer, "{'query': 'path', 'from': 'ann'}"), "needs");
    REQUIRE_CONTAINS(ask(&peer, "{'query': 'path', 'from': 'ann', 'to': 'random'}"),
                     "only a route");
    REQUIRE_CONTAINS(ask(&peer, "{'query': 'sight', 'wacher': 'ann'}"), "watcher");
    REQUIRE_CONTAINS(
        TROUPE("ctl", "--connect", served.address, "query: fit, like: box, to: ann").out,
        "it does not fit at [0.5,0,0.5], facing 0; it is blocked by ann");
    peer_close(&peer);
    served_stop(served);
}

TEST(an_outcome_names_its_ack_live_and_in_playback) {
    struct served served = serve_paused();
    struct peer watcher = peer_connect(served);
    struct peer peer = peer_connect(served);
    peer_say(&watcher, "{'subscribe': 'cues'}");
    peer_cue(&watcher, "state");
    peer_ask(&peer, "{'pause': false}");
    peer_ask(&peer, "{'dump': 'first'}");
    ck_assert_int_eq(integer_at(peer_ask(&peer, "{'route': 'ann', 'to': [7.5, 0.5]}"), "ack"), 2);
    const char *live = shown(peer_cue(&watcher, "outcome"));
    REQUIRE_CONTAINS(live,
                     "'actor':'ann','name':'route','outcome':'unreachable','asked_by':'client',"
                     "'interaction':1,'failed_step':1,'command':2,"
                     "'reason':'ann has no way there'}");
    peer_close(&peer);
    peer_close(&watcher);
    served_stop(served);
    REQUIRE_EXIT(TROUPE("replay", "a.trp"), 0);

    served = SERVE("--replay", "a.trp", "--listen", "127.0.0.1:0", "--paused");
    peer = peer_connect(served);
    REQUIRE_CONTAINS(ask(&peer, "{'query': 'sight', 'target': 'box'}"), "a recording being played");
    peer_say(&peer, "{'subscribe': 'cues'}\n{'pause': false}");
    ck_assert_str_eq(shown(peer_cue(&peer, "outcome")), live);
    peer_close(&peer);
    program_wait(served.process);
}
