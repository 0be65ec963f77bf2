/* The table of step forms, and the readers of keys that many kinds of step share. */
#include "content/compile/members.h"

const struct range range_reach = {3, 1, POINT_LIMIT_MM, " metres"};

static const char *key_of(const struct step *step) {
    return step_forms[step->kind].keys.words[0];
}

struct node *step_require(struct scope *scope, const struct node *map, const struct step *step,
                          const char *key) {
    return node_require(scope->in, map, key, step_forms[step->kind].keys.owner);
}

struct node *step_value(struct scope *scope, const struct node *map, const struct step *step) {
    return step_require(scope, map, step, key_of(step));
}

void step_read_subject(struct scope *scope, const struct node *map, struct step *step,
                       unsigned allows) {
    step->subject = names_ref(scope, step_value(scope, map, step), key_of(step), allows);
    size_t lane = lanes_take(scope, step->subject);
    if (step_forms[step->kind].takes_time)
        step->subject_lane = lane;
}

void step_read_from(struct scope *scope, struct node *from, struct step *step, unsigned allows) {
    if (from)
        step->subject = names_ref(scope, from, "from", allows);
    if (from && step->subject.kind != REF_POINT && step->subject.kind != REF_VAR)
        lanes_take(scope, step->subject);
}

void step_read_to(struct scope *scope, const struct node *map, struct step *step, unsigned allows) {
    step->to = names_ref(scope, step_require(scope, map, step, "to"), "to", allows);
}

void step_read_face(struct scope *scope, struct node *node, const char *key, struct step *step) {
    if (node && node_is_number(node))
        step->facing = node_maybe_angle(scope->in, node, key);
    else if (node)
        step->face = members_glance(scope, node, key, ALLOW_PLACE);
}

enum { STEP_INSTANT = false, STEP_TIMED = true };

static const struct keys keys_any_step = {.owner = "a step",
                                          .words = WORDS("after", "now", "if", "each")};

#define KEYS(key, ...)                                                                             \
    { "a " key " step", WORDS(key, __VA_ARGS__), &keys_any_step }

const struct step_form step_forms[STEP_KIND_COUNT] = {
#define STEP(NAME, timing, compile, parts, ...)                                                    \
    [STEP_##NAME] = {KEYS(__VA_ARGS__), timing, compile},
#include "record/expand.inl"
    [STEP_REPEAT] = {KEYS("repeat", "steps", "until"), STEP_TIMED, flow_compile_loop},
    [STEP_UNTIL] = {{"an until step", WORDS("until", "steps"), &keys_any_step},
                    STEP_TIMED,
                    flow_compile_loop},
    [STEP_IF] = {{"an if step", WORDS("if", "steps", "else", "after", "each"), NULL},
                 STEP_INSTANT,
                 flow_compile_if},
};

bool step_takes_time(const struct step *step) {
    return step_forms[step->kind].takes_time;
}
