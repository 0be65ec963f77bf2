/* A host, and a small game with the same rules in C and in Lua. */
#include "api/hosts.h"

#include <stdio.h>

const char hosts_scenario[] = "troupe: 1\n"
                              "duration: 4\n"
                              "level: {text: \"#########\\n#...+...#\\n#...#...#\\n#########\"}\n"
                              "doors: {gate: {at: [4.5, 1.5]}}\n"
                              "clips: {wave: {length: 0.5}}\n"
                              "sounds: {bang: {noise: 9}}\n"
                              "actors:\n"
                              "  ann: {at: [1.5, 1.5], speed: 2.5, vars: {mood: 0.25}}\n"
                              "  bob: {at: [2.5, 2.5]}\n"
                              "interactions:\n"
                              "  visit:\n"
                              "    roles: [self, spot]\n"
                              "    steps: [{route: self, to: spot}, {play: {self: wave}}]\n"
                              /* A threaded host that runs flat out can leave the simulation seconds
                               * behind, and a resync would then change the hash. */
                              "catch_up: false\n";

const char hosts_lua[] =
    "function on_start() timer('ann', 'go', 0.5) timer(nil, 'never', 1) timer(nil, 'never', nil) "
    "end\n"
    "function on_timer(actor, name)\n"
    "  actor.vars.way = path(actor, {6.5, 1.5})\n"
    "  actor.vars.nearest = near({3.5, 2.5}, 5)[1].name\n"
    "  actor.vars.luck = math.random(1, 1000)\n"
    "  command{sound = 'bang', from = actor}\n"
    "  start('visit', {self = actor, spot = {6.5, 0, 1.5}})\n"
    "end\n"
    "function on_hear(actor, noise) actor.vars.heard = noise.sound .. noise.source.name end\n"
    "function on_done(name, outcome, actor, roles) actor.vars[outcome] = true end\n";

static troupe_value text(const char *words) {
    return (troupe_value){TROUPE_TEXT, 0, words};
}

static troupe_value number(int64_t thousandths) {
    return (troupe_value){TROUPE_NUMBER, thousandths, NULL};
}

static troupe_status on_start(void *user, troupe_hook *hook, const troupe_event *event,
                              troupe_error *error) {
    (void)user, (void)event;
    bool failed = troupe_hook_timer(hook, "ann", "go", 500000, error) ||
                  troupe_hook_timer(hook, NULL, "never", 1000000, error) ||
                  troupe_hook_timer(hook, NULL, "never", -1, error);
    return failed ? TROUPE_FAILED : TROUPE_OK;
}

static troupe_status on_timer(void *user, troupe_hook *hook, const troupe_event *event,
                              troupe_error *error) {
    const troupe_role roles[] = {{"self", event->actor, {0}}, {"spot", NULL, {6500, 0, 1500}}};
    const troupe_entity *actor = NULL;
    const troupe_path *path = NULL;
    const char *const *near = NULL;
    size_t count = 0;
    int64_t luck = 0;
    (void)user;
    bool failed =
        troupe_hook_entity(hook, event->actor, &actor, error) ||
        troupe_hook_path(hook, actor->at, roles[1].at, false, &path, error) ||
        troupe_hook_set_var(hook, "ann", "way", number(path->length_mm), error) ||
        troupe_hook_near(hook, (troupe_point){3500, 0, 2500}, 5000, &near, &count, error) ||
        troupe_hook_set_var(hook, "ann", "nearest", text(near[0]), error) ||
        troupe_hook_random(hook, 1, 1000, &luck, error) ||
        troupe_hook_set_var(hook, "ann", "luck", number(luck * 1000), error) ||
        troupe_hook_command(hook, "{\"from\":\"ann\",\"sound\":\"bang\"}", error) ||
        troupe_hook_start(hook, "visit", roles, COUNT_OF(roles), error);
    return failed ? TROUPE_FAILED : TROUPE_OK;
}

static troupe_status on_hear(void *user, troupe_hook *hook, const troupe_event *event,
                             troupe_error *error) {
    char heard[64];
    (void)user;
    (void)snprintf(heard, sizeof heard, "%s%s", event->name, event->other);
    return troupe_hook_set_var(hook, event->actor, "heard", text(heard), error);
}

static troupe_status on_done(void *user, troupe_hook *hook, const troupe_event *event,
                             troupe_error *error) {
    (void)user;
    return troupe_hook_set_var(hook, event->actor, event->outcome,
                               (troupe_value){TROUPE_BOOL, 1, NULL}, error);
}

troupe_session_def hosts_def(void) {
    return (troupe_session_def){.size = sizeof(troupe_session_def),
                                .text = hosts_scenario,
                                .on_start = on_start,
                                .on_timer = on_timer,
                                .on_hear = on_hear,
                                .on_done = on_done};
}

troupe_session *hosts_open(const troupe_session_def *def) {
    troupe_session *session = NULL;
    troupe_error error;
    REQUIRE(!troupe_open(def, &session, &error), "%s", error.message);
    return session;
}

const troupe_frame *hosts_frame(troupe_session *session, int64_t count, struct bytes *cues) {
    const troupe_frame *frame = NULL;
    troupe_error error;
    REQUIRE(!troupe_next_frame(session, count * HOST_FRAME_US, &frame, &error), "%s",
            error.message);
    for (size_t i = 0; cues && i < frame->cue_count; i++) {
        const char *json = NULL;
        REQUIRE(!troupe_cue_json(session, frame->cues[i], &json, &error), "%s", error.message);
        bytes_printf(cues, "%s\n", json);
    }
    return frame;
}

troupe_outcome hosts_close(troupe_session *session) {
    troupe_outcome outcome;
    REQUIRE(!troupe_close(session, &outcome), "%s", outcome.message);
    return outcome;
}

troupe_outcome hosts_play(const troupe_session_def *def, struct bytes *cues) {
    troupe_session *session = hosts_open(def);
    for (int64_t count = 0; !hosts_frame(session, count, cues)->ended;)
        count++;
    return hosts_close(session);
}
