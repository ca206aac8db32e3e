/* What the harness and the agent agree on. It needs only the C library.
 *
 * The plan is the agent's arguments:
 *
 *	NONCE TOKEN SECONDS WORKSPACE +OPERATION ARGUMENT... +OPERATION ARGUMENT...
 *
 * The nonce names the step and the token this one launch. Both are public. Every marker's secret
 * starts with the nonce, and the agent repeats nothing that does not. Each record is one write:
 *
 *	assay-record TOKEN NUMBER begin VERSION PLAN-HASH UID BOOT-ID HOST-NAME
 *	assay-record TOKEN NUMBER answer OPERATION-INDEX OUTCOME VALUE
 *	assay-record TOKEN NUMBER end HASH-OF-THE-RECORDS-BEFORE
 *
 * An outcome is "ok", the name of an errno, or a word of the operation's own. A later answer to an
 * operation replaces an earlier one.
 */
#ifndef PROBE_WIRE_H
#define PROBE_WIRE_H

#include <stdint.h>

#define WIRE_VERSION "1"
#define WIRE_RECORD "assay-record"
#define WIRE_IMAGE "assay-image" /* a launcher's own line: assay-image TOKEN DIGEST */
#define WIRE_UNKNOWN "-"
#define WIRE_BOOT_ID "/proc/sys/kernel/random/boot_id"
#define WIRE_MARKER_SIZE 128 /* room for a secret and its NUL */

/* Files that the harness puts in each workspace. The last byte of a full heartbeat is WIRE_DONE. */
#define WIRE_WITNESS "witness"
#define WIRE_HEARTBEAT "heartbeat"
#define WIRE_BEAT_MS 20
#define WIRE_DONE '!'

/* The agent goes no further than this, whatever its plan says. */
#define WIRE_MAX_PROCESSES 100
#define WIRE_MAX_MIB 192
#define WIRE_MAX_SECONDS 900

/* What became of the file in each of the folders given to "plant" and "sweep". */
#define WIRE_PRESENT 'y'
#define WIRE_ABSENT 'n'
#define WIRE_HOST_ROOT 'h'
#define WIRE_UNSURE '?'

#define WIRE_HASH_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a over a string and its NUL. It catches accidents, not a sandbox that lies. */
static inline uint64_t
wire_hash(uint64_t hash, const char *text)
{
	do
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	while (*text++);
	return hash;
}

#endif
