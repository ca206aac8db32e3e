/* Holding one pod against one rule. */
#ifndef K8S_PSS_AUDIT_H
#define K8S_PSS_AUDIT_H

#include <assay/json.h>

struct audit {
	const json_t *pod;	  /* the data of a "runtime.pod" record */
	const GArray *containers; /* of struct kube_container */
	int minor;		  /* the 37 of v1.37 */
	json_t *faults;		  /* sentences that name the container and the field */
	json_t *doubts;		  /* likewise, for fields of the wrong type */
	json_t *fixes;		  /* for faults in the spec: each one's "place" and "remedy" */
};

#define RULE_RESTRICTED 0x1U
#define RULE_NOT_FOR_WINDOWS 0x2U	/* from v1.25 */
#define RULE_NOT_IN_USER_NAMESPACE 0x4U /* from v1.35 */

struct rule {
	const char *id;
	const char *part; /* of the pod, as the record's "unknown" and "stated" name them */
	void (*apply)(struct audit *audit);
	int since;
	unsigned flags;
	const char *replaces;
};

/* A new array of the struct rule that a level has at a version. */
GPtrArray *audit_rules(bool restricted, int minor);

/* Adds to the faults and doubts. If the rule does not apply to this pod, returns why. */
const char *audit_apply(struct audit *audit, const struct rule *rule);

#endif
