/* A host that floods its session with valid commands is refused, and the session goes on. */
#include "api/hosts.h"
#include "runtime/live/quota.h"
#include "runtime/sessions.h"
#include "runtime/sim_driver.h"

#include <stdio.h>

struct flood {
    troupe_session *session;
    int64_t frames;
    int64_t taken, refused; /* of the last volley */
    char why[sizeof(troupe_error)];
};

static struct flood flood_start(const char *more) {
    troupe_session_def def = {.size = sizeof def,
                              .text = scratch_printf("troupe: 1\nactors: {ann: {}}\n%s", more)};
    struct flood flood = {.session = hosts_open(&def)};
    while (hosts_frame(flood.session, flood.frames++, NULL)->tick < 1)
        continue;
    return flood;
}

/* Sends them all for one tick, and waits for their receipts. */
static void volley(struct flood *flood, const char *command, int64_t count) {
    flood->taken = flood->refused = 0;
    for (int64_t i = 0; i < count; i++)
        ck_assert_int_eq(troupe_send(flood->session, command, 0, NULL), TROUPE_OK);
    while (flood->taken + flood->refused < count) {
        const troupe_frame *frame = hosts_frame(flood->session, flood->frames++, NULL);
        for (size_t i = 0; i < frame->receipt_count; i++) {
            const troupe_receipt *receipt = frame->receipts[i];
            ++*(receipt->status ? &flood->refused : &flood->taken);
            if (receipt->status)
                (void)snprintf(flood->why, sizeof flood->why, "%s", receipt->message);
        }
    }
}

static const char *with_vars(const char *start, int count) {
    struct bytes text = {0};
    bytes_printf(&text, "objects: {%s, vars: {", start);
    for (int i = 0; i < count; i++)
        bytes_printf(&text, "v%d: 1, ", i);
    const char *kept = scratch_printf("%s}}}\n", bytes_text(&text));
    bytes_release(&text);
    return kept;
}

/* Each crate is 100 rows, so 6,000 would fail the session, and about 2,500 are half its room. */
TEST(a_flood_that_would_fill_the_state_is_refused_until_room_is_made) {
    static const char spawn[] = "{\"spawn\": \"box\", \"like\": \"crate\"}";
    struct flood flood = flood_start(with_vars("crate: {at: [1, 1]", 99));
    int64_t crates = 0;
    for (int i = 0; i < 6; i++) {
        volley(&flood, spawn, 1000);
        crates += flood.taken;
    }
    ck_assert_int_eq(flood.taken, 0);
    REQUIRE_CONTAINS(flood.why, "no room");
    ck_assert(crates >= 2495 && crates <= 2500);
    for (int i = 2; i < 5; i++) {
        volley(&flood, scratch_printf("{\"remove\": \"box_%d\"}", i), 1);
        ck_assert_int_eq(flood.taken, 1);
    }
    volley(&flood, spawn, 1);
    ck_assert_int_eq(flood.taken, 1);
    hosts_close(flood.session);
}

TEST(operations_wait_for_the_renderer_only_up_to_a_limit) {
    static const char burst[] = "{\"repeat\": 60000, \"steps\": [{\"ui\": \"hi\"}]}";
    struct flood flood = flood_start("");
    volley(&flood, burst, 40);
    ck_assert_int_eq(flood.taken, 2);
    REQUIRE_CONTAINS(flood.why, "waiting to be shown");
    volley(&flood, burst, 1);
    ck_assert_int_eq(flood.taken, 1);
    /* Their steps are many, but come one at a time. */
    volley(&flood, "{\"repeat\": 9000000, \"steps\": [{\"wait\": \"ann\", \"for\": 1}]}", 40);
    ck_assert_int_eq(flood.taken, 40);
    hosts_close(flood.session);
}
