/* The table of behaviour changes. A change that raises a version adds a row here, and an entry to
 * CHANGELOG.md. Keep a row as narrow as is true: a difference that it covers is never reported as a
 * divergence. */
#include "session/behaviour.h"

#include "acoustics/hearing.h"
#include "base/arena.h"
#include "nav/nav.h"
#include "render/render.h"
#include "sim/sim.h"
#include "world/level.h"

static bool is_on_mesh(const struct log_preamble *preamble) {
    return level_encodes_mesh(preamble->level);
}

static const struct behaviour_change history[] = {
    {BEHAVIOUR_PATHS, 2, DIFFERS_IN_DECISIONS | DIFFERS_IN_DRIFT, .in_preamble = is_on_mesh,
     .sentence = "On meshes, floors are no longer found inside solids and paths come from a mesh "
                 "of polygons, so start points, paths and sliding differ."},
    {BEHAVIOUR_HEARING, 2, DIFFERS_IN_HEARING_TICK, .in_preamble = is_on_mesh,
     .sentence = "On meshes, a sound's way no longer depends on its range or direction, and the "
                 "inside of posts and walls is solid."},
};
_Static_assert(BEHAVIOUR_MOST_CHANGES <= 32, "evidence has a bit for each change");
_Static_assert(COUNT_OF(history) <= BEHAVIOUR_MOST_CHANGES, "raise BEHAVIOUR_MOST_CHANGES");

const struct behaviour_changes behaviour_history = {history, COUNT_OF(history)};

int64_t behaviour_version(enum behaviour_part part) {
    const int64_t versions[BEHAVIOUR_PART_COUNT] = {SIM_VERSION, NAV_VERSION, HEARING_VERSION,
                                                    RENDER_VERSION};
    return versions[part];
}

static int64_t recorded_version(const struct header *header, enum behaviour_part part) {
    const int64_t versions[BEHAVIOUR_PART_COUNT] = {header->sequencer, header->paths,
                                                    header->hearing, header->renderer};
    return versions[part];
}

bool behaviour_is_newer(const struct header *header) {
    for (enum behaviour_part part = 0; part < BEHAVIOUR_PART_COUNT; part++)
        if (recorded_version(header, part) > behaviour_version(part))
            return true;
    return false;
}

static bool shows_in_preamble(const struct behaviour_change *change,
                              const struct log_preamble *recording) {
    for (size_t i = 0; change->in_text && i < recording->sources.count; i++)
        if (recording->sources.items[i].text && change->in_text(recording->sources.items[i].text))
            return true;
    return change->in_preamble ? change->in_preamble(recording)
                               : !change->in_text && !change->in_op;
}

struct behaviour_evidence behaviour_evidence_of(struct behaviour_changes changes,
                                                const struct log_preamble *recording) {
    struct behaviour_evidence evidence = {.changes = changes};
    ENSURE(changes.count <= BEHAVIOUR_MOST_CHANGES);
    for (size_t i = 0; i < changes.count; i++) {
        const struct behaviour_change *change = &changes.items[i];
        int64_t recorded = recorded_version(&recording->header, change->part);
        if (recorded >= change->version || recorded >= behaviour_version(change->part))
            continue;
        if (shows_in_preamble(change, recording))
            evidence.applying |= UINT32_C(1) << i;
        else if (change->in_text || change->in_op)
            evidence.undecided |= UINT32_C(1) << i;
    }
    return evidence;
}

static bool shows_in_command(const struct behaviour_change *change, const char *json) {
    return json && change->in_text && change->in_text(json);
}

static bool shows_in_record(const struct behaviour_change *change, uint64_t kind,
                            const union record_value *value) {
    if (kind == RECORD_OP)
        return change->in_op && change->in_op(&value->op);
    if (kind == RECORD_INPUT)
        return shows_in_command(change, value->input.command);
    for (size_t i = 0; i < value->hook_deeds.deeds.count; i++)
        if (shows_in_command(change, value->hook_deeds.deeds.items[i].command))
            return true;
    return false;
}

void behaviour_evidence_add(struct behaviour_evidence *evidence, struct span records) {
    struct arena arena = {.pool = &evidence->pool};
    for (struct record record; evidence->undecided && !record_take(&records, &record);) {
        union record_value value;
        struct error error;
        if ((record.kind != RECORD_OP && record.kind != RECORD_INPUT &&
             record.kind != RECORD_HOOK) ||
            record_get(&record, &arena, &value, &error))
            continue;
        for (size_t i = 0; i < evidence->changes.count; i++)
            if (evidence->undecided >> i & 1 &&
                shows_in_record(&evidence->changes.items[i], record.kind, &value))
                evidence->applying |= UINT32_C(1) << i;
        evidence->undecided &= ~evidence->applying;
        arena_reset(&arena);
    }
    arena_release(&arena);
}

struct behaviour_reasons behaviour_evidence_explain(const struct behaviour_evidence *evidence,
                                                    unsigned differs) {
    struct behaviour_reasons reasons = {0};
    for (size_t i = 0; i < evidence->changes.count; i++)
        if (evidence->applying >> i & 1 && evidence->changes.items[i].differs & differs)
            reasons.items[reasons.count++] = evidence->changes.items[i].sentence;
    return reasons;
}

void behaviour_evidence_release(struct behaviour_evidence *evidence) {
    pool_release(&evidence->pool);
}

struct behaviour_reasons behaviour_explain(struct behaviour_changes changes,
                                           const struct log_preamble *recording, unsigned differs) {
    struct behaviour_evidence evidence = behaviour_evidence_of(changes, recording);
    evidence.applying |= evidence.undecided;
    return behaviour_evidence_explain(&evidence, differs);
}
