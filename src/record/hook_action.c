/* The descriptors of a C hook's actions. */
#include "record/hook_action.h"

static const char *const hook_action_kind_names[] = {
    [HOOK_ACTION_NONE] = NULL,     [HOOK_ACTION_COMMAND] = "command", [HOOK_ACTION_SET] = "set",
    [HOOK_ACTION_TIMER] = "timer", [HOOK_ACTION_PATH] = "path",       [HOOK_ACTION_DRAW] = "draw",
};
static const struct type type_hook_action_kind =
    ENUM_TYPE("hook_action_kind", hook_action_kind_names);

static const struct member hook_action_members[] = {
    {0, "kind", &type_hook_action_kind, offsetof(struct hook_action, kind)},
    {1, "command", &type_text, offsetof(struct hook_action, command)},
    {2, "entity", &type_text, offsetof(struct hook_action, entity)},
    {3, "name", &type_text, offsetof(struct hook_action, name)},
    {4, "value", &type_value, offsetof(struct hook_action, value)},
    {5, "delay_ms", &type_maybe_time, offsetof(struct hook_action, delay_us)},
    {6, "from", &type_point, offsetof(struct hook_action, from)},
    {7, "to", &type_point, offsetof(struct hook_action, to)},
    {8, "to_entity", &type_bool, offsetof(struct hook_action, to_entity)},
};
static const struct type type_hook_action = STRUCT_TYPE(hook_action, hook_action_members);
static const struct type type_hook_action_list = LIST_TYPE("deeds", &type_hook_action);

static const struct member hook_actions_members[] = {
    {0, "call", &type_int, offsetof(struct hook_actions, call)},
    {1, "hook", &type_text, offsetof(struct hook_actions, hook)},
    {2, "actor", &type_text, offsetof(struct hook_actions, actor)},
    {3, "deeds", &type_hook_action_list, offsetof(struct hook_actions, deeds)},
    {4, "error", &type_text, offsetof(struct hook_actions, error)},
};
const struct type type_hook_actions = STRUCT_TYPE(hook_actions, hook_actions_members);
