/* Sound maps, for `troupe soundmap`: what a listener would hear at every spot of one storey, as
 * numbers and as a PNG. The floor is divided into squares, and each square's centre is tested with
 * the same code that serves the listener in a session. */
#pragma once

#include "acoustics/hearing.h"
#include "content/content.h"
#include "world/plan_view.h"

#include <stdio.h>

/* The last two modes need a point. */
enum soundmap_mode {
    SOUNDMAP_LOUDNESS,
    SOUNDMAP_GAPS,
    SOUNDMAP_DOMINANT,
    SOUNDMAP_BED,
    SOUNDMAP_PATHS,
    SOUNDMAP_NOISE,
    SOUNDMAP_MODE_COUNT,
};

/* Bounds on the plan's longer side, in pixels. cairo's own limit on a picture's side is 32,767. */
enum { SOUNDMAP_LEAST_SIZE = 100, SOUNDMAP_GREATEST_SIZE = 8000 };

/* Where the paths lead, or where the noise is made. */
struct soundmap_point {
    const char *option, *text;        /* as the user gave it, for messages */
    const struct cast_member *entity; /* if not NULL, the point is this entity's ear */
    struct point at;
    bool has_height; /* if false, `at` moves to ear height on the storey that the user chose */
};

/* What to map. Everything but `content` may be zero, for its default. */
struct soundmap_def {
    const struct content *content;
    enum soundmap_mode mode;
    uint64_t seed;
    struct sector_source sectors;
    const char *open, *shut; /* doors: names with commas between, or "all" */
    struct soundmap_point point;
    int64_t noise_mm;           /* how far the noise carries */
    const char *noise_name;     /* or NULL */
    const char *storey;         /* its number from 1, as the user gave it */
    struct maybe_int height_mm; /* or else a height within the storey */
    bool has_area;
    struct point area[2]; /* opposite corners */
    int64_t step_mm;      /* the side of a square */
    void (*show_progress)(void *context, size_t done, size_t total);
    void *progress_context;
};

/* An entity that hums. Sources are numbered from 1, in the order of the cast. */
struct map_source {
    const char *name;
    const struct sound *sound;
    struct point at; /* its feet */
    /* The number of floor squares where it is heard, and where it is the loudest. */
    size_t heard_count, loudest_count;
    /* In the paths mode: the level that reaches the point, and the path that it takes. */
    int64_t level, path_mm;
    struct points way;
};

struct soundmap {
    struct soundmap_def def;
    struct pool pool;
    struct world *world;
    struct hearing *hearing;
    struct point point; /* `def.point`, resolved */
    struct storeys storeys;
    size_t storey; /* an index into `storeys` */
    struct plan plan;
    VEC(struct map_source) sources;
    VEC(struct solid) screens; /* the solids on the plan that block sound */
    /* These four have an item for each square of the plan. */
    int32_t *levels;         /* the highest level of any source, which ducks the bed */
    int32_t *loudnesses;     /* the highest soundmap_loudness of any source */
    uint32_t *loudest;       /* that source's number (the first, in a tie), or 0 for silence */
    int32_t *noise_paths_mm; /* only in the noise mode; -1 where the noise is not heard */
    size_t floor_count, silent_count, noise_count; /* of squares */
};

/* Computes the map. Release it whatever the status. */
enum status soundmap_make(const struct soundmap_def *def, struct soundmap *map,
                          struct error *error);
void soundmap_release(struct soundmap *map);

/* Draws the map and writes it as a PNG. The plan's longer side takes at most `size` pixels. Calls
 * `warn`, at most once, if the installed fonts lack a character. */
enum status soundmap_write_png(struct soundmap *map, int size, FILE *stream,
                               void (*warn)(const char *message), struct error *error);

/* Returns a source's level multiplied by its sound's volume. It may exceed FULL_LEVEL. */
int64_t soundmap_loudness(const struct map_source *source, int64_t level);
/* Returns `count` squares as a share of the floor, in tenths of a percent. The result is 0 or 1000
 * only when that is exact. */
int64_t soundmap_share(const struct soundmap *map, size_t count);
/* Appends a list such as "1 at y = 0 m, 2 at y = 3 m". */
void soundmap_put_storeys(struct bytes *text, struct storeys storeys);

/* For soundmap_make, inside pool_run: listens at every square, once the plan is made. */
void soundmap_survey(struct soundmap *map);
