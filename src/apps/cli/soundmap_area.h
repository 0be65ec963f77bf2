/* How much of a storey `troupe soundmap` covers, and how finely: --area and --step. */
#ifndef TROUPE_APPS_CLI_SOUNDMAP_AREA_H
#define TROUPE_APPS_CLI_SOUNDMAP_AREA_H

#include "apps/cli/cli.h"
#include "apps/soundmap/soundmap.h"

/* Sets `map->plan`, once the storey and any point are chosen. `subject.occupied` is where each of
 * the cast starts. Fails through the map's pool. */
void soundmap_make_plan(const struct cli *cli, struct plan_subject subject, struct soundmap *map);

#endif
