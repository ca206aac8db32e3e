#include "compose-fields.h"

#include <common/survey/confinement.h>

/* Every mapping may have these. */
#define EXTENSIONS                                                                                 \
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "changes how podman-compose builds the sandbox",       \
			   "x-podman*"),                                                           \
		ASSAY_FIELD_IRRELEVANT("Compose passes over extensions", "x-*")

static const struct assay_field_rule request_fields[] = {
	ASSAY_FIELD_READ("capabilities"),
	ASSAY_FIELD_IRRELEVANT("Any request gives it a device", "count", "device_ids", "driver",
			       "options"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule resource_fields[] = {
	ASSAY_FIELD_PART(FACTS_LIMITS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("memory", "pids"),
					   ASSAY_FIELD_IRRELEVANT("No check asks about it", "cpus"),
					   EXTENSIONS),
			 "limits"),
	ASSAY_FIELD_PART(
		ASSAY_FACT_MOUNTS,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, request_fields, "devices"),
			ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "can give it devices of the host",
					   "generic_resources"),
			ASSAY_FIELD_IRRELEVANT("They are minimums", "cpus", "memory"), EXTENSIONS),
		"reservations"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule deploy_fields[] = {
	ASSAY_FIELD_PART(FACTS_LIMITS | ASSAY_FACT_MOUNTS, resource_fields, "resources"),
	ASSAY_FIELD_IRRELEVANT("They say where it runs, and how it is replaced", "endpoint_mode",
			       "labels", "mode", "placement", "replicas", "restart_policy",
			       "rollback_config", "update_config"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule hook_fields[] = {
	ASSAY_FIELD_READ("environment", "user"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_PRIVILEGED, "runs a hook in it with full privileges",
			   "privileged"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "command",
			       "working_dir"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule mount_fields[] = {
	ASSAY_FIELD_READ("type", "source", "target", "read_only"),
	ASSAY_FIELD_IRRELEVANT(
		"A folder or volume is judged whole, with all that is mounted below it", "bind",
		"volume", "consistency"),
	ASSAY_FIELD_IRRELEVANT("Such mounts hold nothing of the host's", "tmpfs", "image"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule granted_fields[] = {
	ASSAY_FIELD_READ("source"),
	ASSAY_FIELD_IRRELEVANT("It is judged wherever it is put, and whoever may open it", "target",
			       "uid", "gid", "mode", "permissions"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule attachment_fields[] = {
	ASSAY_FIELD_IRRELEVANT("They set its names and addresses on that network", "aliases",
			       "gw_priority", "interface_name", "ipv4_address", "ipv6_address",
			       "link_local_ips", "mac_address", "priority", "driver_opts"),
	EXTENSIONS,
	{ NULL },
};

const struct assay_field_rule compose_service_fields[] = {
	ASSAY_FIELD_READ("cap_add", "cap_drop", "environment", "image", "ipc", "links", "mem_limit",
			 "memswap_limit", "network_mode", "pid", "pids_limit", "platform",
			 "privileged", "read_only", "runtime", "security_opt", "use_api_socket",
			 "user", "userns_mode"),
	ASSAY_FIELD_PART(0, annotation_fields, "annotations"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, mount_fields, "volumes"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, granted_fields, "configs", "devices", "secrets"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, request_fields, "gpus"),
	ASSAY_FIELD_PART(FACTS_LIMITS | ASSAY_FACT_MOUNTS, deploy_fields, "deploy"),
	ASSAY_FIELD_PART(FACTS_PRIVILEGES | FACTS_SECRETS, hook_fields, "post_start", "pre_stop"),
	ASSAY_FIELD_PART(
		0, ASSAY_FIELD_TABLE(ASSAY_FIELD_PART(ASSAY_FACT_NETWORK, attachment_fields, "*")),
		"networks"),
	ASSAY_FIELD_PART(ASSAY_FACTS_ALL, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("file", "service")),
			 "extends"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ENVIRONMENT, "is not read; " COMPOSE_RESOLVE_IT, "env_file"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "gives it the volumes of another container",
			   "volumes_from"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "lets it open devices of the host",
			   "device_cgroup_rules"),
	ASSAY_FIELD_DOUBTS(
		ASSAY_FACT_MOUNTS | ASSAY_FACT_ROOT | ASSAY_FACT_PRIVILEGED | FACTS_SECRETS,
		"copies the host's files into it, and can run commands there", "develop"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "connects it to something outside this file",
			   "external_links", "models"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SECRETS, "gives it an account's credentials",
			   "credential_spec"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "leaves the service to another program", "provider"),
	ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("\"\"", "\"default\""), ASSAY_FACTS_ALL,
				  "is for Windows, and these controls are Linux's", "isolation"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "build", "command",
			       "entrypoint", "healthcheck", "init", "working_dir", "pull_policy",
			       "pull_refresh_after"),
	ASSAY_FIELD_IRRELEVANT("They say how the engine starts, logs and stops it", "attach",
			       "container_name", "depends_on", "label_file", "labels", "logging",
			       "profiles", "restart", "scale", "stdin_open", "stop_grace_period",
			       "stop_signal", "tty"),
	ASSAY_FIELD_IRRELEVANT("They limit what no check asks about, or apply within the limits",
			       "blkio_config", "cpu_count", "cpu_percent", "cpu_period",
			       "cpu_quota", "cpu_rt_period", "cpu_rt_runtime", "cpu_shares", "cpus",
			       "cpuset", "mem_reservation", "mem_swappiness", "oom_kill_disable",
			       "oom_score_adj", "shm_size", "storage_opt", "ulimits"),
	ASSAY_FIELD_IRRELEVANT("Its view of control groups is read-only wherever it is placed",
			       "cgroup", "cgroup_parent"),
	ASSAY_FIELD_IRRELEVANT("Names and inbound ports give it no route", "dns", "dns_opt",
			       "dns_search", "domainname", "expose", "extra_hosts", "hostname",
			       "mac_address", "ports", "uts"),
	ASSAY_FIELD_IRRELEVANT("A mount is judged whoever may open its files", "group_add"),
	ASSAY_FIELD_IRRELEVANT("They affect only its own memory and namespaces", "sysctls",
			       "tmpfs"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule external_fields[] = { ASSAY_FIELD_READ("name"),
							   EXTENSIONS,
							   { NULL } };

static const struct assay_field_rule driver_fields[] = {
	ASSAY_FIELD_IRRELEVANT("They size its packets, or only take a route away",
			       "com.docker.network.driver.mtu",
			       "com.docker.network.bridge.enable_icc",
			       "com.docker.network.bridge.enable_ip_masquerade",
			       "com.docker.network.bridge.inhibit_ipv4"),
	ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("\"isolated\""), ASSAY_FACT_EGRESS,
				  "can open a route to its network",
				  "com.docker.network.bridge.gateway_mode_*"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "can bridge its network to another", "*"),
	{ NULL },
};

const struct assay_field_rule compose_network_fields[] = {
	ASSAY_FIELD_READ("driver", "internal", "name"),
	ASSAY_FIELD_PART(ASSAY_FACT_NETWORK, external_fields, "external"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "lets containers from elsewhere join its network",
			   "attachable"),
	ASSAY_FIELD_PART(0, driver_fields, "driver_opts"),
	ASSAY_FIELD_IRRELEVANT("They set the network's addresses", "enable_ipv4", "enable_ipv6",
			       "ipam", "labels"),
	EXTENSIONS,
	{ NULL },
};

const struct assay_field_rule compose_volume_fields[] = {
	ASSAY_FIELD_READ("driver_opts"),
	ASSAY_FIELD_IRRELEVANT("No named volume passes, wherever it comes from", "driver",
			       "external", "labels", "name"),
	EXTENSIONS,
	{ NULL },
};

const struct assay_field_rule compose_supply_fields[] = {
	ASSAY_FIELD_READ("file"),
	ASSAY_FIELD_IRRELEVANT("No secret or config passes, wherever it comes from", "content",
			       "driver", "driver_opts", "environment", "external", "labels", "name",
			       "template_driver"),
	EXTENSIONS,
	{ NULL },
};

/* A definition concerns only the services that use it. */
const struct assay_field_rule compose_file_fields[] = {
	ASSAY_FIELD_READ("name"),
	ASSAY_FIELD_APART(ASSAY_FIELD_TABLE(ASSAY_FIELD_APART(compose_service_fields, "*")),
			  "services"),
	ASSAY_FIELD_APART(ASSAY_FIELD_TABLE(ASSAY_FIELD_APART(compose_network_fields, "*")),
			  "networks"),
	ASSAY_FIELD_APART(ASSAY_FIELD_TABLE(ASSAY_FIELD_APART(compose_volume_fields, "*")),
			  "volumes"),
	ASSAY_FIELD_APART(ASSAY_FIELD_TABLE(ASSAY_FIELD_APART(compose_supply_fields, "*")),
			  "configs", "secrets"),
	ASSAY_FIELD_IRRELEVANT("The included files are reported as unexamined", "include"),
	ASSAY_FIELD_IRRELEVANT("A service that uses a model says so", "models"),
	ASSAY_FIELD_IRRELEVANT("Compose passes over it", "version"),
	EXTENSIONS,
	{ NULL },
};
