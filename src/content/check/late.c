/* Finding names in `late` that make no difference. */
#include "content/late.h"

#include "content/check/checker.h"
#include "content/names.h"

static void report(struct inspector *inspector, const struct idle_late *idle) {
    if (idle->why == LATE_IN_NO_STEP)
        inspector_report(inspector, false, "late", idle->written,
                         "no step has \"%s\" as a role, so it is never taken; a target such as "
                         "\"to\" is not a role; take it out of \"late\"",
                         idle->name);
    else if (idle->why == LATE_HAS_MARK)
        inspector_report(
            inspector, false, "late", idle->written,
            "\"%s\" sets out for its mark at once, so it is not late; replace the mark "
            "with a \"route\" step that has \"after\"",
            idle->name);
    else
        inspector_report(inspector, false, "late", idle->written,
                         "the first step of \"%s\" waits for nothing else, so it is taken at once; "
                         "give that step an \"after\"",
                         idle->name);
}

void inspect_late(struct inspector *inspector) {
    const struct name_list *names = &inspector->content->names->programs;
    for (size_t i = 0; i < names->count; i++) {
        const struct program *program =
            map_get_text(&inspector->content->programs, names->items[i]);
        for (size_t k = 0; program->lateness && k < program->lateness->idle.count; k++)
            report(inspector, &program->lateness->idle.items[k]);
    }
}
