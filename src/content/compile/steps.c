/* Each kind of step: its keys, and what they compile to. */
#include "content/compile/compiler.h"
#include "world/mesh/mesh.h"

#include <string.h>

enum { DEFAULT_MESH_RADIUS_MM = 1000 };

static const struct range range_within = {3, 1, POINT_LIMIT_MM, " metres"};

static const char *key_of(const struct step *step) {
    return step_forms[step->kind].keys.words[0];
}

static struct node *need(struct scope *scope, const struct node *map, const struct step *step,
                         const char *key) {
    return node_require(scope->in, map, key, step_forms[step->kind].keys.owner);
}

/* The value of the key that names the step. */
static struct node *head(struct scope *scope, const struct node *map, const struct step *step) {
    return need(scope, map, step, key_of(step));
}

static void read_subject(struct scope *scope, const struct node *map, struct step *step,
                         unsigned allows) {
    step->subject = names_ref(scope, head(scope, map, step), key_of(step), allows);
    size_t lane = lanes_take(scope, step->subject);
    if (step_forms[step->kind].takes_time)
        step->subject_lane = lane;
}

static void read_from(struct scope *scope, struct node *from, struct step *step, unsigned allows) {
    if (from)
        step->subject = names_ref(scope, from, "from", allows);
    if (from && step->subject.kind != REF_POINT)
        lanes_take(scope, step->subject);
}

static void read_to(struct scope *scope, const struct node *map, struct step *step,
                    unsigned allows) {
    step->to = names_ref(scope, need(scope, map, step, "to"), "to", allows);
}

static void read_face(struct scope *scope, struct node *node, const char *key, struct step *step) {
    if (node && node_is_number(node))
        step->facing = node_maybe_angle(scope->in, node, key);
    else if (node)
        step->face = names_ref(scope, node, key, ALLOW_PLACE);
}

static void compile_route(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    read_subject(scope, map, step, ALLOW_PART);
    read_to(scope, map, step, ALLOW_PLACE | ALLOW_RANDOM);
    read_face(scope, node_get(map, "face"), "face", step);
    step->speed = node_number_or(in, map, "speed", &range_speed, 0);
    step->near_mm = node_number_or(in, map, "near", &range_length, 0);
    step->within_mm = node_number_or(in, map, "within", &range_within, 0);
    if (step->within_mm && step->to.kind != REF_RANDOM)
        reader_fail(in, node_get(map, "within")->at,
                    "\"within\" goes with \"to: random\"; to stop short of a target, use \"near\"");
}

static void compile_wait(struct scope *scope, struct node *map, struct step *step) {
    read_subject(scope, map, step, ALLOW_PART);
    const struct node *every = node_get(map, "every");
    if (node_get(map, "until"))
        flow_compile_poll(scope, map, step);
    else if (every)
        reader_fail(scope->in, every->at, "\"every\" is how often \"until\" is tested; add that");
    else
        step->for_us = node_number(scope->in, need(scope, map, step, "for"), "for", &range_time);
}

static void compile_move(struct scope *scope, struct node *map, struct step *step) {
    read_subject(scope, map, step, ALLOW_PART);
    read_to(scope, map, step, ALLOW_PLACE);
    step->for_us = node_number(scope->in, need(scope, map, step, "for"), "for", &range_duration);
    step->arc_mm = node_number_or(scope->in, map, "arc", &range_length, 0);
    const struct event moments[] = {
        {.name = "launch"},
        {.name = "apex", .at_us = step->for_us / 2},
        {.name = "land", .at_us = step->for_us},
    };
    struct event_source flight = {head(scope, map, step)->text, 0, moments, COUNT_OF(moments)};
    events_compile(scope, node_get(map, "events"), &flight, 1, step);
}

static void compile_sound(struct scope *scope, struct node *map, struct step *step) {
    step->sound = names_sound(scope->compiler, head(scope, map, step));
    read_from(scope, need(scope, map, step, "from"), step, ALLOW_PLACE);
}

static void compile_place(struct scope *scope, struct node *map, struct step *step) {
    read_subject(scope, map, step, ALLOW_PART);
    read_to(scope, map, step, ALLOW_PLACE);
    read_face(scope, node_get(map, "face"), "face", step);
}

static void compile_turn(struct scope *scope, struct node *map, struct step *step) {
    read_subject(scope, map, step, ALLOW_PART);
    read_face(scope, need(scope, map, step, "to"), "to", step);
}

static void compile_parent(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    read_subject(scope, map, step, 0);
    read_to(scope, map, step, ALLOW_PART | ALLOW_NONE);
    const struct node *socket = node_get(map, "socket");
    if (socket && step->to.kind == REF_NONE)
        reader_fail(in, socket->at, "with \"to: none\" there is no parent to have a socket");
    if (socket)
        step->text = reader_keep_text(in, socket->at, node_name(in, socket, "socket"));
}

static void compile_vfx(struct scope *scope, struct node *map, struct step *step) {
    const char *name = node_name(scope->in, head(scope, map, step), "vfx");
    step->text = reader_keep_text(scope->in, map->at, name);
    read_from(scope, node_get(map, "from"), step, ALLOW_PLACE);
}

static void compile_ui(struct scope *scope, struct node *map, struct step *step) {
    const char *text = node_text(scope->in, head(scope, map, step), "ui");
    step->text = reader_keep_text(scope->in, map->at, text);
    read_from(scope, node_get(map, "from"), step, ALLOW_PART);
}

static const char *spawned_name(struct scope *scope, const struct node *node, const char *key) {
    const char *name = names_define_entity(scope->in, node, key);
    const struct role *role = map_get_text(&scope->role_names, name);
    if (role && role->index < scope->program->declared_roles)
        reader_fail(scope->in, node->at, "\"%s\" is already a role of %s; choose another name",
                    name, scope->program->name);
    /* A recorded command that named it could not be told from one that named the part. */
    const char *dot = strrchr(name, '.');
    if (dot && map_get_text(&scope->compiler->content->names->any_part, dot + 1))
        reader_fail(scope->in, node->at, "\"%s\" reads as the part \"%s\"; choose another name",
                    name, dot + 1);
    return name;
}

static void compile_spawn(struct scope *scope, struct node *map, struct step *step) {
    step->text = spawned_name(scope, head(scope, map, step), "spawn");
    step->like = names_kind(scope->compiler, need(scope, map, step, "like"));
    if (node_get(map, "to"))
        read_to(scope, map, step, ALLOW_PLACE);
    read_face(scope, node_get(map, "face"), "face", step);
    const struct node *as = node_get(map, "as");
    const char *role = as ? spawned_name(scope, as, "as") : step->text;
    step->subject = scope_add_role(scope, role, step->like);
    map_put_text(scope->in->pool, &scope->role_names, step->text,
                 map_get_text(&scope->role_names, role));
    lanes_take(scope, step->subject);
    struct nodes after = node_one_or_list(node_get(map, "after"));
    for (size_t i = 0; i < after.count; i++)
        step->after_copy |=
            node_is_word(&after.items[i], role) || node_is_word(&after.items[i], step->text);
}

static void compile_remove(struct scope *scope, struct node *map, struct step *step) {
    read_subject(scope, map, step, 0);
}

static void compile_set(struct scope *scope, struct node *map, struct step *step) {
    read_subject(scope, map, step, 0);
    struct node *does = node_get(map, "does");
    if (!does && !node_get(map, "vars") && !node_get(map, "add"))
        reader_fail(scope->in, map->at, "a set step needs \"vars\", \"add\" or \"does\"");
    step->vars = vars_compile(scope->in, node_get(map, "vars"), VARS_SET);
    step->add = vars_compile(scope->in, node_get(map, "add"), VARS_ADD);
    add_check_step(scope, map, step);
    step->sets_does = does;
    const char *entity = step->subject.entity;
    if (does)
        step->call = call_compile_does(scope, does,
                                       entity ? names_known_kind(scope->compiler, entity) : NULL);
}

static struct maybe_int read_switch(struct reader *in, const struct node *map, const char *key) {
    return node_get(map, key) ? SOME_INT(node_boolean_or(in, map, key, false))
                              : (struct maybe_int){0};
}

static void compile_door(struct scope *scope, struct node *map, struct step *step) {
    const struct node *name = head(scope, map, step);
    if (map_get_text(&scope->role_names, node_name(scope->in, name, "door")) &&
        !map_get_text(&scope->compiler->content->door_names, name->text))
        reader_fail(scope->in, name->at, "a door step takes a door's own name, not a role");
    step->door = names_door(scope->compiler, name);
    if (!node_get(map, "open") && !node_get(map, "locked"))
        reader_fail(scope->in, map->at, "a door step needs \"open\" or \"locked\"");
    step->open = read_switch(scope->in, map, "open");
    step->locked = read_switch(scope->in, map, "locked");
    step->subject = (struct ref){.kind = REF_ENTITY, .entity = step->door->name};
    lanes_take(scope, step->subject);
}

/* A mesh has no cell to take out whole. */
static void compile_demolish(struct scope *scope, struct node *map, struct step *step) {
    step->to = names_ref(scope, head(scope, map, step), "demolish", ALLOW_PLACE);
    step->radius_mm =
        level_mesh(scope->compiler->content->level)
            ? node_number_or(scope->in, map, "radius", &range_within, DEFAULT_MESH_RADIUS_MM)
            : node_number_or(scope->in, map, "radius", &range_length, 0);
}

static void compile_tune(struct scope *scope, struct node *map, struct step *step) {
    read_from(scope, node_get(map, "from"), step, 0);
    sounds_compile_tune(scope->compiler, map, step);
}

static void compile_do(struct scope *scope, struct node *map, struct step *step) {
    step->call = call_compile(scope, map);
}

static const struct keys keys_any_step = {.owner = "a step", .words = WORDS("after", "now", "if")};

#define KEYS(key, ...)                                                                             \
    { "a " key " step", WORDS(key, __VA_ARGS__), &keys_any_step }

const struct step_form step_forms[STEP_KIND_COUNT] = {
    [STEP_ROUTE] = {KEYS("route", "to", "speed", "near", "within", "face"), true, compile_route},
    [STEP_PLAY] = {KEYS("play", "sync", "skippable", "for", "ik", "also_blocks", "events"), true,
                   play_compile},
    [STEP_WAIT] = {KEYS("wait", "for", "until", "every"), true, compile_wait},
    [STEP_MOVE] = {KEYS("move", "to", "for", "arc", "events"), true, compile_move},
    [STEP_SOUND] = {KEYS("sound", "from"), false, compile_sound},
    [STEP_PLACE] = {KEYS("place", "to", "face"), false, compile_place},
    [STEP_TURN] = {KEYS("turn", "to"), false, compile_turn},
    [STEP_PARENT] = {KEYS("parent", "to", "socket"), false, compile_parent},
    [STEP_VFX] = {KEYS("vfx", "from"), false, compile_vfx},
    [STEP_UI] = {KEYS("ui", "from"), false, compile_ui},
    [STEP_VOICE] = {KEYS("voice", "action", "emotion", "engaged", "intensity", "over"), false,
                    voice_compile_step},
    [STEP_SPAWN] = {KEYS("spawn", "like", "to", "face", "as"), false, compile_spawn},
    [STEP_REMOVE] = {KEYS("remove", NULL), false, compile_remove},
    [STEP_SET] = {KEYS("set", "vars", "add", "does"), false, compile_set},
    [STEP_DOOR] = {KEYS("door", "open", "locked"), false, compile_door},
    [STEP_DEMOLISH] = {KEYS("demolish", "radius"), false, compile_demolish},
    [STEP_TUNE] = {KEYS("tune", "from", "on", "min", "max", "falloff", "volume"), false,
                   compile_tune},
    [STEP_CLAIM] = {KEYS("claim", "as"), false, claim_compile},
    [STEP_RELEASE] = {KEYS("release", NULL), false, release_compile},
    [STEP_DO] = {KEYS("do", "with"), false, compile_do},
    [STEP_REPEAT] = {KEYS("repeat", "steps", "until"), true, flow_compile_loop},
    [STEP_UNTIL] = {{"an until step", WORDS("until", "steps"), &keys_any_step},
                    true,
                    flow_compile_loop},
    [STEP_IF] = {{"an if step", WORDS("if", "steps", "else", "after"), NULL},
                 false,
                 flow_compile_if},
};

bool step_takes_time(const struct step *step) {
    return step->kind == STEP_REPEAT || step_forms[step->kind].takes_time;
}
