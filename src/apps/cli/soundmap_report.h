/* What `troupe soundmap` prints. */
#ifndef TROUPE_APPS_CLI_SOUNDMAP_REPORT_H
#define TROUPE_APPS_CLI_SOUNDMAP_REPORT_H

#include "apps/cli/output.h"
#include "apps/soundmap/soundmap.h"

extern const char *const soundmap_mode_names[SOUNDMAP_MODE_COUNT];

void soundmap_report(const struct soundmap *map, bool json, struct output *out);
/* As "1 at y = 0 m, 2 at y = 3 m". */
void soundmap_put_storeys(struct bytes *text, struct storeys storeys);

#endif
