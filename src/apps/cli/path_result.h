/* What `troupe path` says of one pair. */
#ifndef TROUPE_APPS_CLI_PATH_RESULT_H
#define TROUPE_APPS_CLI_PATH_RESULT_H

#include "apps/cli/probe.h"
#include "nav/nav.h"

json_t *path_result(const struct probe *probe, const struct pair *pair,
                    const struct nav_path *path);
/* Prints the story of the answer that `nav` has just given, asking it more if there was no path. */
enum status path_explain(struct probe *probe, struct nav *nav, const struct pair *pair,
                         const struct nav_path *path, struct error *error);

#endif
