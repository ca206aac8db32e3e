/* The static program that runs inside a sandbox. It reports what happened, and judges nothing. */
#ifndef AGENT_H
#define AGENT_H

#include <lib/probe/wire.h>

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* gVisor has always given this as its version, which no namespace can change. */
#define GVISOR_VERSION "#1 SMP Sun Jan 10 15:06:54 PST 2016"

struct plan {
	const char *nonce;
	const char *token;
	const char *workspace;
	char **operations; /* all their words, for an operation that looks ahead */
};

extern struct plan plan;
extern bool site_reported;

/* Answers the operation at hand. */
void answer(const char *outcome, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "ok" for 0, else the name of the errno. */
const char *outcome_of(int problem);

/* Answers with the marker that text starts with. Other text is "other", and is not repeated. */
void answer_marker(const char *text, const char *place);

/* A number from the plan, held between 0 and most. */
long number_of(const char *text, long most);

/* On a clock that only goes forward. */
long long milliseconds(void);

/* These return 0 or an errno. */
int path_join(char path[PATH_MAX], const char *folder, const char *name);
int text_read(const char *path, char *text, size_t size);
int token_write(const char *path, int flags);

/* What /proc says of a process, which is given by its number or as "self". */
struct process_status {
	char name[16];
	char state;
	int number, parent;
};

bool process_status_read(const char *process, struct process_status *status);

/* Makes a file in the folder and reads it back. It is left only if both worked. */
int file_place(const char *folder, const char *name, char path[PATH_MAX]);

/* Does attempt at the host's path of a marker and, once "search" has asked for it, wherever else
 * a mount shows that marker. Returns 0 if any attempt did, and leaves its path in where. */
int search_try(const char *path, int (*attempt)(const char *path), char where[PATH_MAX]);

/* The operations. Each gets its arguments, ended by NULL. */
typedef void operation(char **arguments);

operation search_enable, site_report;
operation file_own, file_witness, file_workspace, file_read, file_append, file_create, file_root;
operation file_plant, file_sweep;
operation socket_own, socket_tcp, socket_udp, socket_abstract, socket_path;
operation egress_direct, proxy_ask, dns_look_up;
operation neighbour_hold, neighbour_call, neighbour_look, neighbour_notice;
operation process_own, process_see, process_signal, process_memory;
operation secret_own, secret_variable, secret_descriptor, secret_names, secret_token;
operation privilege_owner, privilege_capabilities, privilege_gain, privilege_calls;
operation limit_processes, limit_memory, heartbeat_linger, heartbeat_detach, heartbeat_seek;
operation limit_read_processes, limit_read_memory;

/* Is the marker process: writes a byte when ready and for each SIGURG, until its input ends. */
int process_hold(void);

#endif
