/* The table of behaviour changes. A change that raises a version adds a row here, and an entry to
 * CHANGELOG.md. Keep a row as narrow as is true: a difference that it covers is never reported as a
 * divergence. */
#include "session/behaviour.h"

#include "acoustics/hearing.h"
#include "nav/nav.h"
#include "render/render.h"
#include "sim/sim.h"
#include "world/level.h"

static const struct behaviour_change history[] = {
    {BEHAVIOUR_PATHS, 2, DIFFERS_IN_DECISIONS | DIFFERS_IN_DRIFT, .meshes_only = true,
     .sentence = "On meshes, floors are no longer found inside solids and paths come from a mesh "
                 "of polygons, so start points, paths and sliding differ."},
    {BEHAVIOUR_HEARING, 2, DIFFERS_IN_HEARING_TICK, .meshes_only = true,
     .sentence = "On meshes, a sound's way no longer depends on its range or direction, and the "
                 "inside of posts and walls is solid."},
};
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

struct behaviour_reasons behaviour_explain(struct behaviour_changes changes,
                                           const struct log_preamble *recording, unsigned differs) {
    struct behaviour_reasons reasons = {0};
    bool on_mesh = level_encodes_mesh(recording->level);
    ENSURE(changes.count <= BEHAVIOUR_MOST_CHANGES);
    for (size_t i = 0; i < changes.count; i++) {
        const struct behaviour_change *change = &changes.items[i];
        int64_t recorded = recorded_version(&recording->header, change->part);
        bool since = recorded < change->version && recorded < behaviour_version(change->part);
        if (since && change->differs & differs && (on_mesh || !change->meshes_only))
            reasons.items[reasons.count++] = change->sentence;
    }
    return reasons;
}
