/* `troupe explore` opens a safe of 8^9 combinations, however the safe is written. */
#include "runtime/sessions.h"

#include "base/bytes.h"

#define CODE "314158265"

enum memory { STEPS, NUMBER, TEXT, LIST };

static const struct safe {
    enum memory memory;
    bool walks, has_tag, has_duration, is_noisy;
} safes[] = {
    {STEPS, .walks = true, .has_duration = true},
    {STEPS, .has_tag = true},
    {NUMBER, .has_tag = true, .has_duration = true, .is_noisy = true},
    {TEXT, .walks = true, .has_tag = true},
    {LIST, .has_duration = true},
};

static const char *const starts[] = {"0", "0", "''", "[]"};
static const char *const hooks[] = {
    [STEPS] = "",
    [NUMBER] = "vars.memory = digit(vars.memory + 1) == n and vars.memory + 1 or 0\n"
               "vars.open = vars.memory == 9\n",
    [TEXT] = "local text = vars.memory .. n\n"
             "vars.memory = CODE:sub(1, #text) == text and text or ''\n"
             "vars.open = vars.memory == CODE\n",
    [LIST] = "local list = {table.unpack(vars.memory)}\nlist[#list + 1] = n\n"
             "vars.memory = digit(#list) == n and list or {}\nvars.open = #vars.memory == 9\n",
};

static void put_counting_steps(struct bytes *text) {
    bytes_append_text(text, "      - {set: self, vars: {right: true}, if: {any: [");
    for (int i = 0; CODE[i]; i++)
        bytes_printf(text, "[{var: memory, is: %d}, {var: it.n, is: %c}], ", i, CODE[i]);
    bytes_append_text(text,
                      "]}}\n"
                      "      - {set: world, add: {memory: 1}, if: {var: self.right}}\n"
                      "      - {set: world, vars: {memory: 0}, if: {not: {var: self.right}}}\n"
                      "      - {set: world, vars: {open: true}, if: {var: memory, is: 9}}\n");
}

static void write_safe(const struct safe *safe) {
    struct bytes text = {0};
    bytes_printf(
        &text,
        "troupe: 1\n%srules: safe.lua\nnever: {the safe opens: {var: open}}\n"
        "vars: {open: false, memory: %s, pulls: 0, diary: '', clock: {rate: 1}}\n"
        "clips: {pull: {length: 1}}\nactors:\n  thief: {at: [5, 0], vars: {laps: 0}}\n%sobjects:\n",
        safe->has_duration ? "duration: 60\n" : "", starts[safe->memory],
        safe->is_noisy ? "  guest: {count: 2, does: wander, vars: {laps: 0}}\n" : "");
    for (int i = 1; i <= 8; i++)
        bytes_printf(&text, "  lever%d: {at: [%d, 2], tags: [lever], vars: {n: %d}}\n", i, i, i);
    bytes_printf(&text,
                 "interactions:\n  wander:\n    roles: [self]\n    steps:\n"
                 "      - {route: self, to: random, within: 4}\n"
                 "      - {set: self, add: {laps: 1}}\n"
                 "  pull:\n    roles: [self, it]\n    steps:\n%s"
                 "      - {set: self, vars: {right: false}}\n",
                 safe->walks ? "      - {route: self, to: it}\n      - play: {self: pull}\n" : "");
    if (safe->memory == STEPS)
        put_counting_steps(&text);
    bytes_append_text(&text, "player:\n");
    for (int i = 1; i <= (safe->has_tag ? 1 : 8); i++)
        bytes_printf(&text, "  - {do: pull, with: {self: thief, it: lever%s}}\n",
                     safe->has_tag ? "" : scratch_printf("%d", i));
    scratch_write("safe.yaml", bytes_text(&text));
    bytes_release(&text);
    scratch_write(
        "safe.lua",
        scratch_printf(
            "local CODE = '" CODE "'\n"
            "local function digit(i) return tonumber(CODE:sub(i, i)) end\n"
            "function on_done(name, _, _, roles)\nif name ~= 'pull' then return end\n"
            "local n = math.floor(roles.it.vars.n)\n%s%send\n",
            safe->is_noisy ? "vars.pulls = vars.pulls + 1\nvars.diary = vars.diary .. n\n" : "",
            hooks[safe->memory]));
}

TEST_EACH(the_safe_is_opened_and_reported_with_its_nine_pulls, COUNT_OF(safes)) {
    write_safe(&safes[index]);
    struct process explore = TROUPE("explore", "safe.yaml", "--runs", "5000", "--fail-fast",
                                    "--shrink-trials", "150", "--json");
    REQUIRE_EXIT(explore, 1);
    json_t *report = json_loads(explore.out, 0, NULL);
    ck_assert_str_eq(TEXT_AT(report, "failures/0/what"), "never: the safe opens");
    const char *pulls = "";
    size_t lines = 0;
    for (const char *at = scratch_read(TEXT_AT(report, "failures/0/inputs")); *at; at++) {
        lines += *at == '\n';
        if (!strncmp(at, "lever", 5))
            pulls = scratch_printf("%s%c", pulls, at[5]);
    }
    ck_assert_str_eq(pulls, CODE);
    ck_assert_uint_eq(lines, 9);
    struct process run = program_shell(TEXT_AT(report, "failures/0/command"));
    REQUIRE_EXIT(run, 1);
    REQUIRE_CONTAINS(run.out, "the safe opens");
    json_decref(report);
}
