/* OpenVEX statements, and the findings that they excuse. */
#ifndef SCAN_VEX_H
#define SCAN_VEX_H

#include <assay/json.h>

bool vex_recognised(const json_t *document);

/* A new array of {"data": DATA, ...}, one for each statement. Errors have no place. */
json_t *vex_read(const json_t *document, GError **error);

/* Files a statement in an object, under each name of its vulnerability. */
void vex_index(json_t *index, json_t *statement);

/* The statement that excuses a finding in the image with these digests, borrowed; or NULL. */
const json_t *vex_excuse(const json_t *index, const json_t *finding, const json_t *digests);

#endif
