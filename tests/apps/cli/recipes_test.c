/* Every SQL recipe of docs/desyncs.md, on sessions whose answers are worked out by hand. */
#include "apps/cli/desync_sessions.h"

/* Session 1: the nth spin is due at 2 * floor(n / 2) s and starts at 2n s, from n = 0. At the end,
 * 8 s, each dancer has waited 4 s. Session 2 is the mended one, and session 3 is LAMP.
 *
 * Session 4: all is 1 s late. Ann's sweep, from 2 s, is cut as her wave falls due at 5 s, and her
 * filler is dropped. Bob gains 0.5 s a second, so is within 100 ms by 3.8 s. */
static const char stalled[] =
    "troupe: 1\nduration: 20\nstalls: [{at: 1, for: 1}]\n"
    "clips: {sweep: {length: 4, interruptible: true}, wave: {length: 1}, fidget: {length: 1}}\n"
    "actors: {ann: {}, bob: {speed: 1}}\nscript:\n"
    "  - {at: 1, play: {ann: sweep}}\n"
    "  - {at: 1, route: bob, to: [10, 0]}\n"
    "  - {at: 1, play: {ann: wave}, skippable: {ann: fidget}}\n"
    "  - {at: 1, play: {ann: wave}}\n";

/* In the page's order. */
static const struct {
    const char *session, *rows;
} answers[] = {
    {"4", "ann,stall,1000,2,5\r\nbob,stall,1000,2,3.8\r\n"},
    {"1", "jukebox,6,2,4000\r\n"},
    {"1", "1,0,0,\r\n3,2000,2000,channel\r\n5,4000,4000,channel\r\n7,6000,6000,channel\r\n"},
    {"1", "4,bob,4000,3,jukebox\r\n3,ann,2000,2,jukebox\r\n2,bob,2000,1,jukebox\r\n1,ann,0,,\r\n"},
    {"4", "cut,1,1000\r\nroute,1,1000\r\n"},
    {"4", "fidget,skipped,1,0\r\nsweep,cut,1,3000\r\n"},
    {"3", "4500,lamp,vars.lit,10,11\r\n"},
    {NULL, "ann,4000,0\r\nbob,4000,0\r\n"},
    {NULL, "5,odd,30,ann,vars.mood,1,2\r\n"},
};

static const char *rows_of(const char *query, const char *session) {
    struct process sql = session ? TROUPE("sql", "--csv", DB, "--session", session, "--", query)
                                 : TROUPE("sql", "--csv", DB, "--", query);
    REQUIRE_EXIT(sql, 0);
    REQUIRE_CONTAINS(sql.out, "\n");
    return strchr(sql.out, '\n') + 1;
}

TEST(every_recipe_gives_the_answer_worked_out_by_hand) {
    record_session("before", DANCE("8", WRONG_CHANNEL));
    record_session("after", DANCE("8", "{play: {self: spin}}"));
    record_session("lamp", LAMP(""));
    record_session("stalled", stalled);
    record_divergence();
    size_t count = 0;
    const char *page = scratch_read(source_path("docs/desyncs.md"));
    for (; (page = strstr(page, "```sql\n")); count++) {
        page += strlen("```sql\n");
        const char *end = strstr(page, "```");
        REQUIRE(end && count < COUNT_OF(answers), "recipe %zu has no end or no answer", count + 1);
        const char *query = scratch_printf("%.*s", (int)(end - page), page);
        const char *rows = rows_of(query, answers[count].session);
        REQUIRE(!strcmp(rows, answers[count].rows), "%sgave\n%s", query, rows);
    }
    ck_assert_uint_eq(count, COUNT_OF(answers));
}
