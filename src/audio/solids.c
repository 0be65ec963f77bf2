/* Keeps the boxes that block sound in audio's world, as the cues show them. */
#include "audio/private.h"

#include "world/edit.h"

struct standing_solid {
    char *name;
    const struct solid *added;
};

/* Returns an entity's kind if the entity stands and blocks sound, or else NULL. */
static const struct kind *screening_kind(const struct content *content,
                                         const struct entity_state *entity) {
    if (!content->has_solids || !entity->exists || entity->fields.parent ||
        entity->motion.course.points.count)
        return NULL;
    const struct kind *kind = shown_kind(content, entity->name, entity->fields.like);
    return kind && kind->solid && (kind->solid->blocks & BLOCKS_SOUND) ? kind : NULL;
}

void audio_follow_solid(struct audio *audio, const struct entity_state *entity) {
    const struct kind *kind = screening_kind(audio->content, entity);
    struct standing_solid *solid =
        audio->solids.count ? map_get_text(&audio->solids, entity->name) : NULL;
    if (!solid && !kind)
        return;
    if (!solid) {
        solid = POOL_NEW(&audio->pool, struct standing_solid);
        solid->name = pool_copy_text(&audio->pool, entity->name);
        map_put_text(&audio->pool, &audio->solids, solid->name, solid);
    }
    uint64_t last_edit = world_last_edit(audio->world);
    if (kind_put_solid(kind, entity->fields.at, entity->fields.facing, audio->world, &solid->added,
                       &audio->failure))
        pool_fail_with(&audio->pool, &audio->failure);
    if (last_edit != world_last_edit(audio->world)) {
        audio->state.probe.current = false;
        soundscape_note_edit(audio->soundscape);
    }
    if (!kind) {
        map_put_text(&audio->pool, &audio->solids, solid->name, NULL);
        pool_free(&audio->pool, solid->name);
        pool_free(&audio->pool, solid);
    }
}

bool audio_solids_differ(struct audio *audio, const struct content *next) {
    arena_reset(&audio->scratch);
    struct entity_list entities = world_state_entities(&audio->shown, &audio->scratch);
    for (size_t i = 0; i < entities.count; i++) {
        const struct kind *was = screening_kind(audio->content, entities.items[i]);
        const struct kind *is = screening_kind(next, entities.items[i]);
        if (!solid_is_same(was ? was->solid : NULL, is ? is->solid : NULL))
            return true;
    }
    return false;
}
