/* For the public header's tests: a host, and a small game with the same rules in C and in Lua. */
#pragma once

#include "support/program.h"
#include "support/test.h"
#include "troupe.h"

enum { HOST_FRAME_US = 20000 };

/* The scenario names no rules, and its last key is at the top level. */
extern const char hosts_scenario[], hosts_lua[];

/* That scenario's text, with the hooks in C that do what the Lua does. */
troupe_session_def hosts_def(void);
troupe_session *hosts_open(const troupe_session_def *def);
/* Runs frame `count`, and appends each cue as a line of JSON if `cues` is not NULL. */
const troupe_frame *hosts_frame(troupe_session *session, int64_t count, struct bytes *cues);
troupe_outcome hosts_close(troupe_session *session);
/* All three, to the session's end. */
troupe_outcome hosts_play(const troupe_session_def *def, struct bytes *cues);
