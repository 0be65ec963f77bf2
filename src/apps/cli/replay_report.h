/* Printing what `troupe replay` found in one recording. */
#ifndef TROUPE_APPS_CLI_REPLAY_REPORT_H
#define TROUPE_APPS_CLI_REPLAY_REPORT_H

#include "apps/cli/cli.h"
#include "apps/testing/junit.h"
#include "runtime/replay/replay.h"

struct replay_report {
    const char *name; /* of the recording */
    struct replay_result result;
    enum status status;   /* the exit status for this recording alone */
    struct error error;   /* empty unless the recording could not be read in full */
    struct bytes command; /* records it again, if it is outdated */
    int64_t took_us;
};

void replay_report_print(struct output *out, struct replay_report *report);
/* Adds the report's members to the open object. */
void replay_report_write(struct writer *json, struct replay_report *report);
void replay_report_add_case(struct junit *junit, struct replay_report *report);

#endif
