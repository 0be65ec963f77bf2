/* What is heard all over one storey, as the listener would hear it, and the picture of that.
 *
 * Everything is allocated from the map's pool, so call these inside pool_run. */
#ifndef TROUPE_APPS_SOUNDMAP_SOUNDMAP_H
#define TROUPE_APPS_SOUNDMAP_SOUNDMAP_H

#include "acoustics/hearing.h"
#include "apps/soundmap/canvas.h"
#include "apps/viewer/floor_plan.h"
#include "content/content.h"

enum soundmap_mode {
    SOUNDMAP_LOUDNESS,
    SOUNDMAP_GAPS,
    SOUNDMAP_DOMINANT,
    SOUNDMAP_BED,
    SOUNDMAP_PATHS,
    SOUNDMAP_NOISE,
    SOUNDMAP_MODE_COUNT,
};

/* Sources are numbered from 1, in the order of the cast. */
struct map_source {
    const char *name;
    const struct sound *sound;
    struct point at; /* its feet */
    /* Squares of floor where it is heard, and where it is the loudest. */
    size_t heard_count, loudest_count;
    /* In the paths mode, at the point: */
    int64_t level, path_mm;
    struct points way;
};

struct soundmap {
    /* The caller's: */
    struct pool *pool;
    const struct content *content;
    const struct world *world;
    struct hearing *hearing;
    enum soundmap_mode mode;
    struct point point;     /* in the air: where the paths lead, or the noise is made */
    int64_t noise_mm;       /* how far that carries */
    const char *noise_name; /* or NULL */
    struct storeys storeys;
    size_t storey;
    struct plan plan;
    void (*show_progress)(void *context, size_t done, size_t total);
    void *progress_context;
    /* From soundmap_find_sources: */
    VEC(struct map_source) sources;
    /* From soundmap_survey, for each square of the plan: */
    int32_t *levels;         /* the highest of any source, by which the bed ducks */
    int32_t *loudnesses;     /* the highest at its sound's volume */
    uint32_t *loudest;       /* the number of that source, or 0; the first of equals */
    int32_t *noise_paths_mm; /* -1 where it is not heard; only in the noise mode */
    size_t floor_count, silent_count, noise_count;
};

/* A source's level at its sound's volume, which may be more than FULL_LEVEL. */
int64_t soundmap_loudness(const struct map_source *source, int64_t level);
/* The top of the scale: the greatest volume of any source, and at least FULL_LEVEL. */
int64_t soundmap_full_loudness(const struct soundmap *map);

void soundmap_find_sources(struct soundmap *map, uint64_t seed);
void soundmap_survey(struct soundmap *map);
/* The plan's longer side takes at most `size` pixels. */
struct canvas soundmap_draw(const struct soundmap *map, int size);

/* The share of the floor that so many squares are, in tenths of a percent. Only none rounds to 0,
 * and only all to 1000. */
int64_t soundmap_share(const struct soundmap *map, size_t count);

#endif
