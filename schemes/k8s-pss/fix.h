/* Where a pod's fault lies, and the value that corrects it. */
#ifndef K8S_PSS_FIX_H
#define K8S_PSS_FIX_H

#include "audit.h"

/* holder is the pod's spec or one of its containers, and field the way from there. name is that
 * field without any index. */
void fix_add(struct audit *audit, const json_t *holder, const char *field, const char *name);

/* The fixes so far as new fields for a check's record, or NULL if there are none. */
json_t *fix_fields(const struct audit *audit);

#endif
