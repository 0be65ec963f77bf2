/* Answers the explainer's questions about the cast. */
#include "session/subject.h"

static const struct content *content_of(struct subject_scenario *scenario) {
    const struct log_preamble *preamble = scenario->preamble;
    struct error ignored;
    if (!scenario->content && !scenario->tried &&
        content_restore_sources(preamble->sources.items, preamble->sources.count, preamble->level,
                                &scenario->content, &ignored))
        scenario->content = NULL;
    scenario->tried = true;
    return scenario->content;
}

static bool cast_traits(void *context, const char *name, struct explain_traits *traits) {
    const struct content *content = content_of(context);
    if (!content)
        return false;
    const struct cast_member *member = map_get_text(&content->members, name);
    const struct kind *kind = member ? member->kind : map_get_text(&content->kinds, name);
    if (kind)
        *traits = (struct explain_traits){kind->catch_up.enabled,
                                          kind->does.program ? kind->does.program->name : NULL};
    return kind != NULL;
}

static const char *cast_name(void *context, size_t index) {
    const struct content *content = content_of(context);
    return content && index < content->cast.count ? content->cast.items[index].name : NULL;
}

struct explain_subject subject_of(struct store *store, int64_t session,
                                  struct subject_scenario *scenario) {
    return (struct explain_subject){store,
                                    session,
                                    scenario->preamble->sources.items,
                                    scenario->preamble->sources.count,
                                    {cast_traits, cast_name, scenario}};
}
