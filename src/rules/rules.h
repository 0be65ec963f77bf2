/* A game's rules in Lua, as hooks for the simulation. */
#ifndef TROUPE_RULES_RULES_H
#define TROUPE_RULES_RULES_H

#include "record/record.h"
#include "sim/hooks/hook.h"

struct rules;

/* Where `print` goes: one line of UTF-8 with no control characters. All zeroes discards it. */
struct rules_printer {
    void (*print)(void *context, const char *line);
    void *context;
};

/* Compiles the file and runs its top level. A mistake is bad input at FILE:LINE. The rules belong
 * to one thread at a time, and keep nothing from hook to hook. */
enum status rules_create(const struct source *source, struct rules_printer printer,
                         struct rules **rules, struct error *error);
void rules_destroy(struct rules *rules);
/* None for NULL. */
struct hooks rules_hooks(struct rules *rules);

/* Finds what rules_create would. If all is well, tells `visit` (which may be NULL) of each string
 * constant, in the order written. */
enum status rules_check(const struct source *source,
                        void (*visit)(void *context, const char *text, int line), void *context,
                        struct error *error);

#endif
