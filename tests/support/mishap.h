/* Runs the program while its writes to the scratch folder fail, as on a full or failing disk. */
#pragma once

#include "support/program.h"

/* A write is any system call that writes, truncates, syncs, renames, or closes a writable file. */
struct mishap {
    int number;   /* of the write that fails, from 1 */
    bool lasting; /* all the later ones fail too */
    /* Once it has run: */
    char file[64]; /* the name of what was being written; empty if there were too few writes */
    struct process program;
};

/* False where the kernel does not let a process answer for its child's system calls. */
bool mishap_is_possible(void);
/* `arguments` are shell words. */
void mishap_run(struct mishap *mishap, const char *arguments);
