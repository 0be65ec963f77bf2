/* Spawns, lists, groups and parts in C hooks. The reference is the same game in Lua. */
#include "api/hosts.h"

#include <inttypes.h>

static const char setting[] =
    "troupe: 1\n"
    "duration: 6\n"
    "level: {text: \".....#..\\n........\\n.....#..\\n\"}\n"
    "vars: {crew: []}\n"
    "objects:\n"
    "  bench: {at: [1.5, 0.5], parts: {end: {tags: [seat]}}}\n"
    "  mug: {count: 0}\n"
    "  crate: {count: 0, solid: [0.5, 1, 0.5]}\n"
    "actors: {ogre: {at: [2, 1.5], radius: 0.6}, guest: {count: 0, at: [3.5, 0.5]}}\n"
    "interactions:\n"
    "  party:\n"
    "    roles: [host, guests]\n"
    "    groups: [guests]\n"
    "    steps: [{claim: seat.any, as: seat}, {spawn: mug, like: mug}, {parent: mug, to: host},\n"
    "      {wait: guests, for: 1}, {route: host, to: [7, 1.5], after: guests}]\n";

static const char rules[] =
    "function on_start()\n"
    "  local a, b = spawn{like = 'guest'}, spawn{like = 'guest', name = 'cy', to = {4, 0, 2}, "
    "face = 12.5}\n"
    "  vars.crew = {a, b, 2, 'x'} b.vars.pal = a b.vars.copy = vars.crew\n"
    "  vars.why = select(2, spawn{like = 'crate', to = {4, 0, 2}})\n"
    "  vars.way = path('ogre', {7, 0, 1.5}) or 0\n"
    "  local g = all('guest') start('party', {host = 'ogre', guests = g})\n"
    "end\n"
    "function on_done(name, outcome, actor, r, reason)\n"
    "  vars.said = {r.host.name, r.guests[1].name, r.guests[2].name, r.seat.name, r.mug.name}\n"
    "  vars.why = reason vars.held = actor.children[1]\n"
    "end\n";

#define MUST(call) REQUIRE(!(call), "%s", error->message)

static troupe_value text(const char *words) {
    return (troupe_value){TROUPE_TEXT, 0, words};
}

static troupe_value entity(const char *name) {
    return (troupe_value){TROUPE_ENTITY, 0, name};
}

static void spawn_guests(troupe_hook *hook, troupe_error *error) {
    const troupe_point spot = {4000, 0, 2000};
    const char *a = NULL;
    const char *b = NULL;
    troupe_value crew;
    MUST(troupe_hook_spawn(hook, "guest", NULL, NULL, (troupe_maybe){0}, &a, error) ||
         troupe_hook_spawn(hook, "guest", "cy", &spot, (troupe_maybe){true, 12500}, &b, error));
    const troupe_value items[] = {entity(a), entity(b), {TROUPE_NUMBER, 2000, NULL}, text("x")};
    MUST(troupe_hook_set_list(hook, "world", "crew", items, COUNT_OF(items), error) ||
         troupe_hook_set_var(hook, b, "pal", entity(a), error) ||
         troupe_hook_var(hook, "world", "crew", &crew, error) ||
         troupe_hook_set_var(hook, b, "copy", crew, error));
    troupe_error misfit;
    ck_assert_int_eq(troupe_hook_spawn(hook, "crate", NULL, &spot, (troupe_maybe){0}, &a, &misfit),
                     TROUPE_BAD_INPUT);
    MUST(troupe_hook_set_var(hook, "world", "why", text(misfit.message), error));
}

static troupe_status on_start(void *user, troupe_hook *hook, const troupe_event *event,
                              troupe_error *error) {
    const troupe_path *path = NULL;
    const char *const *guests = NULL;
    size_t count = 0;
    (void)user, (void)event;
    spawn_guests(hook, error);
    MUST(troupe_hook_path(hook, (troupe_point){2000, 0, 1500}, (troupe_point){7000, 0, 1500}, false,
                          &path, error));
    REQUIRE(!path->point_count, "the ogre is wider than the doorway");
    MUST(troupe_hook_set_var(hook, "world", "way", (troupe_value){TROUPE_NUMBER, 0, NULL}, error) ||
         troupe_hook_all(hook, "guest", &guests, &count, error));
    const troupe_role roles[] = {
        {"guests", guests[0], {0}}, {"host", "ogre", {0}}, {"guests", guests[count - 1], {0}}};
    return troupe_hook_start(hook, "party", roles, COUNT_OF(roles), error);
}

static troupe_status on_done(void *user, troupe_hook *hook, const troupe_event *event,
                             troupe_error *error) {
    troupe_value said[5];
    const char *const *children = NULL;
    size_t count = 0;
    ++*(int *)user;
    ck_assert_uint_eq(event->role_count, COUNT_OF(said));
    for (size_t i = 0; i < COUNT_OF(said); i++)
        said[i] = text(event->roles[i].entity);
    MUST(troupe_hook_set_list(hook, "world", "said", said, COUNT_OF(said), error) ||
         troupe_hook_set_var(hook, "world", "why", text(event->reason), error) ||
         troupe_hook_children(hook, event->actor, &children, &count, error));
    return troupe_hook_set_var(hook, "world", "held", entity(children[0]), error);
}

TEST_EACH(a_host_spawns_and_lists_as_lua_does, 2) {
    int calls = 0;
    const char *scenario = scratch_printf("%son_error: %s\n", setting, index ? "skip" : "fail");
    troupe_session_def def = {.size = sizeof def,
                              .text = scenario,
                              .log = scratch_path("c.trp"),
                              .user = &calls,
                              .on_start = on_start,
                              .on_done = on_done};
    const char *hash = scratch_printf("%016" PRIx64, hosts_play(&def, NULL).hash);
    ck_assert_int_eq(calls, 1);
    scratch_write("r.lua", rules);
    scratch_write("s.yaml", scratch_printf("%srules: r.lua\n", scenario));
    REQUIRE_CONTAINS(TROUPE("run", "s.yaml", "--no-db", "--json").out, hash);
    REQUIRE_CONTAINS(TROUPE("replay", "c.trp", "--json").out, hash);
}
