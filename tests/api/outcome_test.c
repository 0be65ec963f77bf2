/* Matching outcome cues to commands, through troupe.h. */
#include "api/hosts.h"

#include <inttypes.h>

static const char scenario[] =
    "troupe: 1\n"
    "duration: 5\n"
    "catch_up: false\n"
    "level: {text: \"......#.\\n......#.\"}\n"
    "stalls: [{at: 1, for: 0.5, thread: render}]\n"
    "actors: {ann: {at: [0.5, 0.5], speed: 1}, bob: {at: [0.5, 1.5]}}\n"
    "interactions:\n"
    "  leave: {roles: [a], steps: [{route: a, to: [7.5, 0.5]}]}\n"
    "  order:\n"
    "    roles: [a]\n"
    "    steps: [{route: a, to: [2.5, 0.5]}, {do: leave, with: {a: a}}]\n"
    "script: [{dump: first}]\n";

static void send_command(troupe_session *session, const char *json, uint64_t ticket) {
    troupe_error error;
    REQUIRE(!troupe_send(session, json, ticket, &error), "%s", error.message);
}

/* Runs frames up to `last` or the end. Appends "NAME OUTCOME COMMAND/TICKET; " for each outcome,
 * and "COMMAND/TICKET; " for each receipt. */
static void run(troupe_session *session, int64_t last, struct bytes *cues, struct bytes *receipts) {
    for (int64_t count = 0, ended = false; count <= last && !ended; count++) {
        const troupe_frame *frame = hosts_frame(session, count, NULL);
        for (size_t i = 0; i < frame->cue_count; i++) {
            const troupe_result *result = frame->cues[i]->result;
            ck_assert(!result == (frame->cues[i]->kind != TROUPE_CUE_OUTCOME));
            if (result)
                bytes_printf(cues, "%s %s %" PRId64 "/%d; ", result->name, frame->cues[i]->outcome,
                             result->command, result->has_ticket ? (int)result->ticket : -1);
        }
        for (size_t i = 0; i < frame->receipt_count; i++)
            bytes_printf(receipts, "%" PRId64 "/%d; ", frame->receipts[i]->command,
                         (int)frame->receipts[i]->ticket);
        ended = frame->ended;
    }
}

TEST(a_cue_has_its_commands_number_and_ticket_and_replays) {
    troupe_session_def def = {.size = sizeof def, .text = scenario, .log = scratch_path("a.trp")};
    troupe_session *session = hosts_open(&def);
    struct bytes cues = {0};
    struct bytes receipts = {0};
    send_command(session, "{\"route\": \"nobody\", \"to\": [1, 1]}", 6);
    send_command(session, "{\"do\": \"order\", \"with\": {\"a\": \"ann\"}}", 7);
    send_command(session, "{\"route\": \"bob\", \"to\": [7.5, 1.5]}", 0);
    run(session, INT64_MAX, &cues, &receipts);
    hosts_close(session);
    ck_assert_str_eq(bytes_text(&receipts), "0/6; 2/7; 3/0; ");
    ck_assert_str_eq(bytes_text(&cues),
                     "route unreachable 3/0; order done 2/7; leave unreachable 2/7; ");
    troupe_outcome outcome;
    REQUIRE(!troupe_replay(def.log, &outcome), "%s", outcome.message);
    REQUIRE_CONTAINS(TROUPE("log", "a.trp", "--cues", "--kind", "outcome").out,
                     "bob has no way there");
    bytes_release(&cues);
    bytes_release(&receipts);
}

/* At frame 110 the simulation has ended both of ann's interactions, but she is shown walking. */
TEST_EACH(a_cue_comes_once_across_a_load_and_numbers_go_on, 3) {
    static const int64_t frames[] = {40, 110, 150};
    troupe_session_def def = {.size = sizeof def, .text = scenario};
    troupe_session *session = hosts_open(&def);
    troupe_save_handle *save = NULL;
    struct bytes cues = {0};
    struct bytes receipts = {0};
    send_command(session, "{\"do\": \"order\", \"with\": {\"a\": \"ann\"}}", 7);
    run(session, frames[index], &cues, &receipts);
    ck_assert(!troupe_save(session, &save, NULL));
    ck_assert(!troupe_save_bytes(save, &def.load_bytes, &def.load_size, NULL, NULL));
    hosts_close(session);
    def.text = NULL;
    session = hosts_open(&def);
    send_command(session, "{\"wait\": \"bob\", \"for\": 1.9}", 8);
    receipts.size = 0;
    run(session, INT64_MAX, &cues, &receipts);
    hosts_close(session);
    troupe_save_free(save);
    ck_assert_str_eq(bytes_text(&receipts), "3/8; ");
    ck_assert_str_eq(bytes_text(&cues),
                     index == 2 ? "order done 2/7; leave unreachable 2/7; wait done 3/8; "
                                : "order done 2/-1; leave unreachable 2/-1; wait done 3/8; ");
    bytes_release(&cues);
    bytes_release(&receipts);
}
