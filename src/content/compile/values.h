/* Compiling the values that variables are given or compared with, and `{var: ...}` references. */
#pragma once

#include "content/compile/compiler.h"
#include "content/operand.h"

extern const struct keys keys_entity_value, keys_var_value;

/* The state of reading the values of one step, comparison or declaration. */
struct value_reader {
    struct reader *in;
    struct scope *scope; /* NULL in a declaration, whose values are complete as they are */
    VEC(struct ref) refs;
};

/* Returns whether the node is {entity: ...} or {var: ...}. */
bool value_is_reference(const struct node *node);
/* Reads a value for the variable `name`. Outside a declaration, it is an operand: see operand.h. */
struct value value_compile(struct value_reader *reader, struct node *node, const char *name);
/* Returns the refs that the operands have used, in kept memory, and empties the reader. */
struct refs value_reader_finish(struct value_reader *reader, struct position at);

/* Reads OWNER.NAME, or a top-level NAME, as a REF_VAR. Fails if no such variable can exist. */
struct ref value_read_variable(struct scope *scope, const struct node *text);
/* Reads {var: ...} where an entity is wanted. `what` names the key in messages. */
struct ref value_read_target(struct scope *scope, struct node *map, const char *what);
/* Returns the types that the scenario may give a variable: all of them, if that is not known. */
struct assigned_types value_possible_types(struct compiler *compiler, struct position at,
                                           const char *name);

/* ---- vars.c */

enum vars_use { VARS_DECLARE, VARS_SET, VARS_ADD, VARS_APPEND, VARS_TAKE };

struct vars vars_compile(struct value_reader *reader, struct node *map, enum vars_use use);
