/* Finding channels that the renderer holds and the simulation does not wait for. */
#include "content/check/checker.h"

/* Returns whether holding `whole` also holds `ref`: they are equal, or `ref` is a part of `whole`.
 */
static bool covers(struct ref whole, struct ref ref) {
    bool same =
        whole.kind == ref.kind &&
        (ref.kind == REF_ROLE ? whole.role == ref.role
                              : ref.kind == REF_ENTITY && text_equal(whole.entity, ref.entity));
    return same && (!whole.part || text_equal(whole.part, ref.part));
}

static bool covers_as_bound(const struct outlined_step *outlined, struct ref whole,
                            struct ref ref) {
    return covers(whole, ref) ||
           covers(outline_resolve(outlined, whole), outline_resolve(outlined, ref));
}

/* Returns whether an earlier step claims `ref`. That keeps out any other actor who runs this step.
 */
static bool is_claimed(const struct outlined_step *outlined, struct block block, struct ref ref) {
    for (size_t i = 0; i < block.count; i++) {
        const struct step *step = &block.steps[i];
        if (step->number > outlined->step->number)
            continue;
        bool claims =
            step->kind == STEP_CLAIM && (covers(step->subject, ref) ||
                                         (!step->any && covers_as_bound(outlined, step->to, ref)));
        if (claims || is_claimed(outlined, step->body, ref))
            return true;
    }
    return false;
}

static bool is_waited_for(const struct outlined_step *outlined, struct ref ref) {
    const struct step *step = outlined->step;
    for (size_t i = 0; i < step->tracks.count; i++)
        if (covers_as_bound(outlined, outlined->program->lanes.items[step->tracks.items[i].lane],
                            ref))
            return true;
    return is_claimed(outlined, outlined->program->steps, ref);
}

void inspect_channels(struct inspector *inspector) {
    for (size_t i = 0; i < inspector->outline.steps.count; i++) {
        const struct outlined_step *outlined = &inspector->outline.steps.items[i];
        const struct step *step = outlined->step;
        for (size_t j = 0; j < step->also_blocks.count; j++) {
            struct ref ref = step->also_blocks.items[j];
            if (is_waited_for(outlined, ref))
                continue;
            struct error name;
            error_set(&name, STATUS_OK, "%s%s%s",
                      ref.kind == REF_ROLE ? outlined->program->roles[ref.role] : ref.entity,
                      ref.part ? "." : "", ref.part ? ref.part : "");
            inspector_report(inspector, false, "channel", step->written,
                             "the renderer holds %s during this step, but the simulation does not "
                             "wait for it, so whoever else needs it falls behind; take it out of "
                             "\"also_blocks\", claim it first, or have it play a clip in this step",
                             name.message);
        }
    }
}
