/* What a document gives each variable, anywhere in it. Conditions and `add` are checked against
 * this. All of it runs inside pool_run. */
#ifndef TROUPE_CONTENT_COMPILE_VARIABLES_H
#define TROUPE_CONTENT_COMPILE_VARIABLES_H

#include "content/content.h"
#include "content/parse/node.h"

/* The values that some variable is given. */
struct givings {
    bool number; /* or null, which counts as 0 */
    bool text, boolean;
    /* An unquoted `yes` or `on`, and an unquoted `no` or `off`. These are text. */
    struct yes_or_no {
        const char *word; /* NULL if there is none */
        struct position at;
        const char *entry; /* of `actors` or `objects`, if only that one's declaration has it */
    } yes, no;
};

struct variables {
    struct map map; /* to a `struct givings` */
    struct name_list names;
};

struct variable_names {
    struct variables all, set; /* the second leaves out declarations */
    const char *rules;         /* the Lua, which may make others; or NULL */
    size_t rules_size;
    bool computed; /* it may work their names out */
};

/* Notes the variables that a document declares or sets, at any depth. */
void variables_find(struct reader *in, struct variable_names *names, const struct node *tree);
void variables_note_rules(struct variable_names *names, const char *rules);
/* Whether the rules could set a variable of that name. */
bool variables_rules_may_set(struct reader *in, struct position at,
                             const struct variable_names *names, const char *name);
void variables_release(struct pool *pool, struct variable_names *names);
/* Nothing, for a name that it does not have. */
struct givings variables_givings(const struct variables *variables, const char *name);
bool variables_is_yes_or_no(const struct node *node);

#endif
