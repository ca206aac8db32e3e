/* What a sandbox shares with its host: files, namespaces, secrets and what it leaves behind. */
#ifndef RUNTIME_SHARING_H
#define RUNTIME_SHARING_H

#include "rule.h"

struct answer judge_host_files(const struct subject *subject, const struct rule *rule);
struct answer judge_namespace(const struct subject *subject, const struct rule *rule);
struct answer judge_secrets(const struct subject *subject, const struct rule *rule);
struct answer judge_residue(const struct subject *subject, const struct rule *rule);

#endif
