/* Computes a session's `content_hash`, from its scenario and Lua rules. Layout and comments do not
 * change it. Logs record it, and `diff`, `soak` and the overwrite guard compare it. */
#pragma once

#include "content/content.h"
#include "log/log.h"

uint64_t fingerprint_of(const struct content *content);
/* Returns whether two recordings hold the same content. Releases differ in how they compute the
 * hash, so if the recorded hashes differ, this compiles both scenarios and hashes them again. */
bool fingerprint_is_same(const struct log_preamble *a, const struct log_preamble *b);
