/* The machine that the command finds itself on. */
#pragma once

/* Sets PoCL's variables and tunes malloc. Call it before any thread or OpenCL call. */
void prepare_environment(void);
/* By the CPU affinity and a container's quota. */
int usable_cores(void);
/* How many files to keep in flight. */
int default_jobs(void);
