/* The table of places. A key that is not in it can still hold `one_of` or `between`. */
#include "content/compile/player_places.h"

#include "content/groups.h"

#include <stdio.h>
#include <string.h>

#define SUBJECT(...)                                                                               \
    { PLACE_ENTITY, {__VA_ARGS__}, .repeats = true, .order = READ_FIRST }

/* The first row that fits counts. `beside` is another key that the map must have, or NULL. */
static const struct {
    const char *key, *beside;
    struct command_place place;
} places[] = {
    {"route", NULL, SUBJECT(.acts = true)},
    {"wait", NULL, SUBJECT(.acts = true)},
    {"turn", NULL, SUBJECT(.acts = true)},
    {"voice", NULL, SUBJECT(.whole = true, .acts = true)},
    {"cancel", NULL, SUBJECT(.whole = true, .acts = true)},
    {"steer", NULL, SUBJECT(.whole = true, .actor = true)},
    {"move", NULL, SUBJECT(0)},
    {"place", NULL, SUBJECT(0)},
    {"release", NULL, SUBJECT(0)},
    {"parent", NULL, SUBJECT(.whole = true)},
    {"remove", NULL, SUBJECT(.whole = true)},
    {"set", NULL, SUBJECT(.whole = true)},
    {"claim", NULL, {PLACE_CLAIM, .repeats = true, .order = READ_FIRST}},
    {"play", NULL, {PLACE_TRACKS, .order = READ_FIRST}},
    {"with", NULL, {PLACE_ROLES, .order = READ_FIRST}},

    {"to", "turn", {.form = PLACE_FACE}},
    {"to", "parent", {.form = PLACE_ENTITY}},
    {"to", "follow", {.form = PLACE_ENTITY}},
    {"to", NULL, {.form = PLACE_TARGET}},
    {"from", "ui", {.form = PLACE_ENTITY}},
    {"from", "tune", {PLACE_ENTITY, .need.whole = true}},
    {"from", NULL, {.form = PLACE_TARGET}},
    {"demolish", NULL, {.form = PLACE_TARGET}},
    {"line", NULL, {.form = PLACE_TARGET}},
    {"face", NULL, {.form = PLACE_FACE}},
    {"after", NULL, {PLACE_ENTITY, .repeats = true, .order = READ_LAST}},
    {"also_blocks", NULL, {.form = PLACE_ENTITY}},
    {"skippable", NULL, {.form = PLACE_TRACKS}},
    {"ik", NULL, {.form = PLACE_IK}},
    {"events", NULL, {PLACE_HANDLERS, .order = READ_LAST}},

    {"door", NULL, {.form = PLACE_DOOR}},
    {"sound", NULL, {.form = PLACE_SOUND}},
    {"tune", NULL, {.form = PLACE_SOUND}},
    {"like", NULL, {.form = PLACE_KIND}},
    {"velocity", NULL, {.form = PLACE_VELOCITY}},
    {"repeat", NULL, {.form = PLACE_TIMES}},
    {"open", NULL, {.form = PLACE_BOOLEAN}},
    {"locked", NULL, {.form = PLACE_BOOLEAN}},
    {"on", NULL, {.form = PLACE_BOOLEAN}},
    {"now", NULL, {.form = PLACE_BOOLEAN}},
    {"follow", NULL, {.form = PLACE_BOOLEAN}},
    {"engaged", NULL, {.form = PLACE_BOOLEAN}},
    {"queue", NULL, {.form = PLACE_BOOLEAN}},
    {"speed", NULL, {.form = PLACE_AMOUNT}},
    {"for", NULL, {.form = PLACE_AMOUNT}},
    {"near", "route", {.form = PLACE_AMOUNT}},
    {"arc", NULL, {.form = PLACE_AMOUNT}},
    {"radius", NULL, {.form = PLACE_AMOUNT}},
    {"over", NULL, {.form = PLACE_AMOUNT}},

    {"vars", NULL, {.form = PLACE_VARS}},
    {"add", NULL, {.form = PLACE_VARS}},
    {"append", NULL, {.form = PLACE_VARS}},
    {"take", NULL, {.form = PLACE_VARS}},
    {"entity", NULL, {PLACE_ENTITY, .need.whole = true}},
    {"var", NULL, {PLACE_VAR, .need.whole = true, .repeats = true}},
    {"who", NULL, {PLACE_WHO, .need.whole = true, .repeats = true}},
    {"near", NULL, {PLACE_WHO, .need.whole = true, .order = READ_LAST}},
    {"if", NULL, {PLACE_CONDITION, .order = READ_LAST}},
    {"until", NULL, {PLACE_CONDITION, .order = READ_LAST}},
};

struct command_place place_of_key(const struct content *content, const struct node *map,
                                  const char *key) {
    struct command_place place = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (text_equal(places[i].key, key) &&
            (!places[i].beside || node_get(map, places[i].beside))) {
            place = places[i].place;
            break;
        }
    }
    const struct node *called = node_get(map, "do");
    if (place.form == PLACE_ROLES && called && called->form == NODE_SCALAR)
        place.need.program = map_get_text(&content->programs, called->text);
    if (text_equal(key, "set"))
        place.need.adds = node_get(map, "add");
    return place;
}

static bool rules_read(const char *rules, const char *role, const char *member) {
    char text[LIMIT_NAME_BYTES + sizeof ".name"];
    (void)snprintf(text, sizeof text, "%s.%s", role, member);
    return rules && strstr(rules, text);
}

/* The steps may allow a point where the rules, or the role's own name, show that none is meant. */
static bool means_entity(const struct content *content, const struct program *program,
                         size_t role) {
    const char *name = program->roles[role];
    return program->uses[role].entity || groups_tag(content, name) ||
           rules_read(content->rules.text, name, "name") ||
           rules_read(content->rules.text, name, "vars");
}

struct command_place place_of_role(const struct content *content, struct command_place roles,
                                   const char *key) {
    const struct program *program = roles.need.program;
    for (size_t i = 0; program && i < program->declared_roles; i++)
        if (text_equal(program->roles[i], key))
            return (struct command_place){means_entity(content, program, i) ? PLACE_ENTITY
                                                                            : PLACE_TARGET,
                                          {.program = program, .role = i},
                                          .group = group_of_role(program, i)};
    return (struct command_place){.form = PLACE_TARGET};
}
