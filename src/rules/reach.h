/* Which hooks can come to each site of a rules file, as far as its text tells. Private to
 * src/rules/. */
#pragma once

#include "rules/sites.h"

/* Returns for each site, by number, a bit for each kind of hook that may run it. A bit is clear
 * only if that is certain. Call it under pool_run on the sites' pool. */
uint32_t *reach_find(struct rule_sites *sites, const char *text);
