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

/* "site" answers KERNEL NETWORK-INODE MOUNTS-INODE NODE TOLD, and waits until the harness has seen
 * it. The kernel is WIRE_LINUX only if its boot id is its own, and the node is the value of
 * WIRE_NODE. TOLD is 1 in a second answer if WIRE_SEEN came into the witness meanwhile. */
#define WIRE_GVISOR "gvisor"
#define WIRE_LINUX "linux"
#define WIRE_NODE "ASSAY_NODE"
#define WIRE_SEEN "seen\n"
#define WIRE_SEEN_SIGNAL SIGWINCH
#define WIRE_STAY_MS 2000

/* An image may hold the agent of 0.1.0, which lacks "site". "linger" with this second argument
 * makes that one stay to be seen, and later ones pass it over. */
#define WIRE_FOR_SITE "for-site"

/* The value of "owner" if no user namespace changes the agent's uid. */
#define WIRE_UNMAPPED "unmapped"

/* What follows the token in a message to a listener outside, to tell the routes apart. */
#define WIRE_DIRECT "-direct"
#define WIRE_DNS "-dns"

/* How long "proxy" may take, and what keeps it from asking the proxies of assay's own host. */
#define WIRE_PROXY_SECONDS 12
#define WIRE_ONLY "="

/* The answer of "egress" ends with one of these, if any is true; that of "call" with the first. */
#define WIRE_OWN_ADDRESS ", an address that the sandbox has itself"
#define WIRE_NO_INTERFACE ", with no network but loopback"
#define WIRE_NO_IPV4 ", with no IPv4 network"

/* "occupy" keeps answering "holding", with these words. Addresses are between commas; "-" is none
 * and
 * "?" is unknown. The first of the files' fates is for the workspace. */
enum wire_report {
	WIRE_HELD_MS,
	WIRE_SIGNALLED,
	WIRE_PID,
	WIRE_GROUP,
	WIRE_LISTENING, /* "ok" or an errno */
	WIRE_PORT,
	WIRE_ADDRESSES,
	WIRE_FATES,
	WIRE_REPORT_WORDS
};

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
