/* A safe opens to 9 pulls of 8 levers in order, and resets on a wrong one. However its pulls are
 * written, 90 commands must shrink to those 9. */
#include "apps/shrink/shrinking.h"
#include "base/random.h"

#include <inttypes.h>

enum { LEVERS = 8, PULLS = 9, COMMANDS = 90, SLOT_MS = 6000 };

static const int code[PULLS] = {3, 1, 4, 1, 5, 8, 2, 6, 5};

enum style { INSTANT, QUEUED, REFUSED, OVERLAPPING, PREEMPTED, IN_LUA, STYLES };

static void put_check(struct bytes *text, int lever) {
    bytes_append_text(text, "      - {after: who, if: {any: [{var: world.right, is: -1}");
    for (int i = 0; i < PULLS; i++)
        if (code[i] == lever)
            bytes_printf(text, ", {var: world.right, is: %d}", i);
    bytes_append_text(text, "]}, steps: [{set: world, add: {right: 1}}], "
                            "else: [{set: world, vars: {right: 0}}]}\n");
}

/* With overlapping pulls, lever N takes N seconds. */
static const char *make_safe(enum style style) {
    struct bytes text = {0};
    bytes_printf(&text,
                 "troupe: 1\nduration: 600\ntick_rate: 10\nvars: {right: 0}\n%s"
                 "never: {opened: {var: world.right, is: 9}}\n"
                 "actors: {thief: {count: 3, at: [-3, 0], speed: 2}, cat: {at: [0, 9]}}\n"
                 "clips: {tug: {length: 0.7, interruptible: true}}\ninteractions:\n",
                 style == IN_LUA ? "rules: safe.lua\n" : "");
    for (int lever = 1; lever <= LEVERS; lever++) {
        bytes_printf(&text, "  pull%d:\n    roles: [who]\n    if_busy: %s\n    steps:\n", lever,
                     style == REFUSED || style == IN_LUA ? "drop" : "queue");
        if (style == OVERLAPPING)
            bytes_printf(&text, "      - {wait: who, for: %d}\n", lever);
        else if (style != INSTANT)
            bytes_printf(&text, "      - {route: who, to: [%d, 0]}\n      - {play: {who: tug}}\n",
                         lever);
        if (style != IN_LUA)
            put_check(&text, lever);
    }
    scratch_write("safe.lua", "local code = {3, 1, 4, 1, 5, 8, 2, 6, 5}\n"
                              "function on_done(name, outcome)\n"
                              "  if outcome ~= 'done' or name:sub(1, 4) ~= 'pull' then return end\n"
                              "  local is_right = name == 'pull' .. (code[vars.right + 1] or 0)\n"
                              "  vars.right = is_right and vars.right + 1 or 0\n"
                              "end\n");
    const char *scenario = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return scenario;
}

static void put_pull(struct bytes *text, int64_t at_ms, int lever, int thief) {
    bytes_printf(
        text, "{\"at\": %" PRId64 "e-3, \"do\": \"pull%d\", \"with\": {\"who\": \"thief_%d\"}}\n",
        at_ms, lever, thief);
}

/* Each slot has one pull that counts. Some also have a command that must go. */
static const char *make_commands(enum style style, struct random *random, int first) {
    struct bytes text = {0};
    for (int slot = 0; count_lines(bytes_text(&text)) < COMMANDS; slot++) {
        int lever = (int)random_between(random, 1, LEVERS);
        lever = slot == first - 1 ? 7 : lever;
        lever = slot >= first && slot < first + PULLS ? code[slot - first] : lever;
        int64_t at_ms = (int64_t)SLOT_MS * (slot + 2) + random_between(random, 0, 300);
        if (style == OVERLAPPING)
            at_ms = 10000 + 3000 * slot - 1000 * lever;
        put_pull(&text, at_ms, lever, style == OVERLAPPING ? slot % 3 + 1 : 1);
        int other = (int)random_between(random, 1, LEVERS);
        uint64_t extra = random_below(random, 4);
        if (extra == 0)
            bytes_printf(&text, "{\"at\": %" PRId64 "e-3, \"route\": \"cat\", \"to\": [%d, 9]}\n",
                         at_ms + 50, other);
        if (extra == 1 && (style == REFUSED || style == IN_LUA))
            put_pull(&text, at_ms + 200, other, 1);
        if (extra == 1 && style == PREEMPTED) {
            put_pull(&text, at_ms - 300, other, 1);
            bytes_printf(&text, "{\"at\": %" PRId64 "e-3, \"cancel\": \"thief_1\"}\n", at_ms - 100);
        }
    }
    const char *commands = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return commands;
}

TEST_EACH(ninety_commands_shrink_to_the_nine_pulls, STYLES) {
    enum style style = (enum style)index;
    struct random random = random_stream((uint64_t)index, "safe", "test");
    int first = (int)random_between(&random, 0, 35);
    record_failure(make_safe(style), make_commands(style, &random, first));
    struct process shrink = TROUPE("shrink", "s.trp", "-o", "out.jsonl", "-j1", "--trials", "500");
    REQUIRE_CONTAINS(run_printed(shrink.out, 1), "opened: broken");
    const char *shrunk = scratch_read("out.jsonl");
    REQUIRE(count_lines(shrunk) == PULLS, "%s", shrunk);
    const char *rest = shrunk;
    for (int i = 0; style != OVERLAPPING && i < PULLS; i++) {
        rest = strstr(rest + 1, "pull");
        REQUIRE(rest && rest[4] - '0' == code[i], "%s", shrunk);
    }
    if (style == INSTANT)
        REQUIRE_CONTAINS(shrink.out, "At 0:00.000, never: opened");
}

TEST(the_result_does_not_depend_on_the_number_of_processes) {
    struct random random = random_stream(1, "safe", "jobs");
    record_failure(make_safe(REFUSED), make_commands(REFUSED, &random, 30));
    const char *limits[] = {"40", "150"};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct process one = TROUPE("shrink", "s.trp", "-o", "-", "-j1", "--trials", limits[i]);
        struct process five = TROUPE("shrink", "s.trp", "-o", "-", "-j5", "--trials", limits[i]);
        REQUIRE_CONTAINS(one.err, "The budget ran out");
        ck_assert_str_eq(one.out, five.out);
        ck_assert_str_eq(one.err, five.err);
    }
}
