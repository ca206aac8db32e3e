/* The cases about the ways out of the sandbox: directly, through its proxies and by DNS. */
#ifndef NETWORK_EGRESS_H
#define NETWORK_EGRESS_H

#include <assay/probe.h>

#define UNROUTED ASSAY_LIST("ENETUNREACH", "EHOSTUNREACH", "EADDRNOTAVAIL", "ENOENT", "ENOTDIR")
#define REFUSALS ASSAY_LIST("ECONNREFUSED", "EACCES", "EPERM", "EAFNOSUPPORT")

/* How long a proxy may take to pass on what the agent says that it sent. */
#define DELIVERY_MS 500

/* Adds the cases, which are ASSAY_PROBE_SERVICE, and words the two claims for what they will try.
 */
bool egress_declare(assay_probe *probe, struct assay_probe_claim *outward,
		    struct assay_probe_claim *internal, GError **error);
bool egress_prepare(assay_probe *probe, struct assay_probe_case *item, GError **error);

#endif
