/* Answers the explainer's questions about the cast. */
#include "apps/explain/subject.h"

static const struct content *content_of(struct subject_scenario *scenario) {
    struct error ignored;
    if (!scenario->content && !scenario->tried &&
        !session_shown_content(scenario->reader, &scenario->compiled, &ignored))
        scenario->content = scenario->compiled;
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
        *traits = (struct explain_traits){kind->catch_up.enabled, kind->needs.count > 0,
                                          kind->does.program ? kind->does.program->name : NULL};
    return kind != NULL;
}

static const char *cast_name(void *context, size_t index) {
    const struct content *content = content_of(context);
    return content && index < content->cast.count ? content->cast.items[index].name : NULL;
}

static void forget_past(struct subject_scenario *scenario) {
    sim_driver_release(&scenario->sim_driver);
    input_history_release(&scenario->past);
    scenario->sim_driver = (struct sim_driver){0};
    scenario->past = (struct input_history){0};
}

static enum status cast_outlook(void *context, const char *name, int64_t tick,
                                struct outlook *outlook, struct error *error) {
    struct subject_scenario *scenario = context;
    struct sim_driver *sim_driver = &scenario->sim_driver;
    forget_past(scenario);
    scenario->def = (struct session_def){.content = content_of(scenario),
                                         .seed = log_reader_preamble(scenario->reader)->header.seed,
                                         .parent = &scenario->past};
    ENSURE(scenario->def.content); /* or nobody would be known to have needs */
    if (input_history_load(scenario->reader, tick + 1, &scenario->past, error) ||
        sim_driver_start(sim_driver, &scenario->def, error))
        return error->status;
    while (sim_summary(sim_driver->sim).ticks <= tick)
        if (sim_driver_tick(sim_driver, error))
            return error->status;
    return sim_outlook(sim_driver->sim, name, outlook, error);
}

struct explain_subject subject_of(struct store *store, int64_t session,
                                  struct subject_scenario *scenario) {
    const struct log_preamble *preamble = log_reader_preamble(scenario->reader);
    return (struct explain_subject){store,
                                    session,
                                    preamble->sources.items,
                                    preamble->sources.count,
                                    {cast_traits, cast_name, cast_outlook, scenario}};
}

void subject_release(struct subject_scenario *scenario) {
    forget_past(scenario);
    content_destroy(scenario->compiled);
}

enum status explain_recording(const struct recording *recording,
                              const struct explain_question *question, struct explanation *result,
                              struct error *error) {
    struct subject_scenario scenario = {.reader = recording->reader};
    struct explain_subject subject = subject_of(recording->store, recording->session, &scenario);
    enum status status = STATUS_OK;
    if (question->op)
        status = explain_op(&subject, question->op, result, error);
    else if (question->interaction)
        status = explain_interaction(&subject, question->interaction, result, error);
    else if (question->entity)
        status = explain_entity(&subject, question->entity, question->at_us, result, error);
    else
        status = explain_session(&subject, question->limit, result, error);
    subject_release(&scenario);
    return status;
}
