/* What `troupe hear` says of one pair. */
#ifndef TROUPE_APPS_CLI_HEAR_RESULT_H
#define TROUPE_APPS_CLI_HEAR_RESULT_H

#include "acoustics/hearing.h"
#include "apps/cli/probe.h"

json_t *hear_result(const struct pair *pair, const struct hearing_check *check);
/* Answers the check, and prints the answer with its way, its doors and its reason. */
enum status hear_explain(struct probe *probe, struct hearing *hearing, const struct pair *pair,
                         struct hearing_check *check, struct error *error);

#endif
