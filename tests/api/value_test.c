/* Top-level variables, lists and entities, as a host reads them. */
#include "api/hosts.h"

static const char game[] = "troupe: 1\nduration: 2\n"
                           "vars: {gold: {value: 2, rate: 1}, line: [1.5, {entity: bob}, bob]}\n"
                           "actors: {ann: {vars: {pal: {entity: bob}}}, bob: {}}\n"
                           "script: [{at: 1, remove: bob}]\n";

static const troupe_state *state_of(troupe_session *session, int view) {
    const troupe_state *state = NULL;
    troupe_error error;
    REQUIRE(!troupe_read_state(session, (troupe_view)view, &state, &error), "%s", error.message);
    return state;
}

TEST_EACH(both_views_have_them, 2) {
    troupe_session_def def = {.size = sizeof def, .scenario = scratch_write("game.yaml", game)};
    troupe_session *session = hosts_open(&def);
    struct bytes cues = {0};
    int64_t frames = 0;
    while (frames < 10)
        hosts_frame(session, frames++, &cues);
    const troupe_state *state = state_of(session, index);
    ck_assert_uint_eq(state->entity_count, 2);
    ck_assert_int_gt(troupe_state_var(state, "gold").number, 2000);
    troupe_value line = troupe_state_var(state, "line");
    ck_assert(line.kind == TROUPE_LIST && line.number == 3);
    ck_assert_str_eq(line.text, "[1.5,\"bob\",\"bob\"]");
    ck_assert_int_eq(troupe_value_item(line, 0).number, 1500);
    ck_assert(troupe_value_item(line, 1).number == 1 && !troupe_value_item(line, 2).number);
    ck_assert_int_eq(troupe_value_item(line, 3).kind, TROUPE_NONE);
    troupe_value pal = troupe_entity_var(state->entities[0], "pal");
    ck_assert_int_eq(pal.kind, TROUPE_TEXT);
    ck_assert_str_eq(pal.text, "bob");

    while (frames < 60)
        hosts_frame(session, frames++, &cues);
    state = state_of(session, index);
    ck_assert_str_eq(troupe_state_var(state, "line").text, "[1.5,\"bob\"]");
    ck_assert_int_eq(troupe_entity_var(state->entities[0], "pal").kind, TROUPE_NONE);
    REQUIRE_CONTAINS(bytes_text(&cues), "\"actor\":\"world\",\"vars\":{\"gold\":2,");
    REQUIRE_CONTAINS(bytes_text(&cues), "\"actor\":\"ann\",\"vars\":{\"pal\":null}");
    bytes_release(&cues);
    hosts_close(session);
}
