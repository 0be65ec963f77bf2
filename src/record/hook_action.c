/* The description of what a hook written in C did. */
#include "record/hook_action.h"

static const char *const deed_kind_names[] = {
    [DEED_NONE] = NULL,     [DEED_COMMAND] = "command", [DEED_SET] = "set",
    [DEED_TIMER] = "timer", [DEED_PATH] = "path",       [DEED_DRAW] = "draw",
};
static const struct type type_deed_kind = ENUM_TYPE("deed_kind", deed_kind_names);

static const struct member deed_members[] = {
    {0, "kind", &type_deed_kind, offsetof(struct deed, kind)},
    {1, "command", &type_text, offsetof(struct deed, command)},
    {2, "entity", &type_text, offsetof(struct deed, entity)},
    {3, "name", &type_text, offsetof(struct deed, name)},
    {4, "value", &type_value, offsetof(struct deed, value)},
    {5, "delay_ms", &type_maybe_time, offsetof(struct deed, delay_us)},
    {6, "from", &type_point, offsetof(struct deed, from)},
    {7, "to", &type_point, offsetof(struct deed, to)},
    {8, "to_entity", &type_bool, offsetof(struct deed, to_entity)},
};
static const struct type type_deed = STRUCT_TYPE(deed, deed_members);
static const struct type type_deeds = LIST_TYPE("deeds", &type_deed);

static const struct member hook_deeds_members[] = {
    {0, "call", &type_int, offsetof(struct hook_deeds, call)},
    {1, "hook", &type_text, offsetof(struct hook_deeds, hook)},
    {2, "actor", &type_text, offsetof(struct hook_deeds, actor)},
    {3, "deeds", &type_deeds, offsetof(struct hook_deeds, deeds)},
    {4, "error", &type_text, offsetof(struct hook_deeds, error)},
};
const struct type type_hook_deeds = STRUCT_TYPE(hook_deeds, hook_deeds_members);
