/* Places a part's noise, and moves it out of any wall. */
#include "acoustics/hearing.h"

enum { LEVEL_MM = 50, CLEARANCE_MM = 10, FIRST_STEP_MM = 16 };

/* Finds the air nearest to `buried` on the line to `towards`, by doubling steps and then a ray
 * back. Returns false if every step is in a wall. */
static bool find_surface(const struct world *world, struct point buried, struct point towards,
                         struct point *surface) {
    int64_t length_mm = point_distance(buried, towards);
    for (int64_t step_mm = FIRST_STEP_MM; length_mm; step_mm *= 2) {
        int64_t gone_mm = fixed_min(step_mm, length_mm);
        struct point air = point_between(buried, towards, gone_mm, length_mm);
        int64_t free_mm = 0;
        if (!world_in_wall(world, air)) {
            bool hit = rays_first_hit(world, air, buried, RAY_WALLS, &free_mm);
            *surface =
                point_between(air, buried, hit ? fixed_max(free_mm - CLEARANCE_MM, 0) : 0, gone_mm);
            return true;
        }
        if (gone_mm == length_mm)
            break;
    }
    return false;
}

struct point source_of_part(const struct world *world, struct point feet, struct point part) {
    bool level = fixed_abs((int64_t)part.y - feet.y) < LEVEL_MM;
    struct point source = level ? hearing_ear(world, part) : part;
    if (!world_in_wall(world, source))
        return source;
    /* Straight up or down first, for a part that is far out and under a floor or over a ceiling. */
    struct point ear = hearing_ear(world, feet);
    struct point surface = source;
    if (!find_surface(world, source, (struct point){source.x, ear.y, source.z}, &surface))
        find_surface(world, source, ear, &surface);
    return surface;
}
