/* Every directive of a service as of systemd 258, and how repeated ones add up. */
#include "unit.h"

#include "../formats.h"

#include <string.h>

const struct assay_field_rule unit_fields[] = {
	ASSAY_FIELD_READ("JoinsNamespaceOf"),
	ASSAY_FIELD_IRRELEVANT("They describe it", "Description", "Documentation", "SourcePath"),
	ASSAY_FIELD_IRRELEVANT("They order it among other units, which have sandboxes of their own",
			       "Requires", "Requisite", "Wants", "BindsTo", "BindTo", "Upholds",
			       "Conflicts", "Before", "After", "OnSuccess", "OnFailure",
			       "PropagatesReloadTo", "PropagateReloadTo", "ReloadPropagatedFrom",
			       "PropagateReloadFrom", "PropagatesStopTo", "StopPropagatedFrom",
			       "PartOf", "RequiresOverridable", "RequisiteOverridable",
			       "RequiresMountsFor", "WantsMountsFor", "DefaultDependencies"),
	ASSAY_FIELD_IRRELEVANT(
		"They say when it starts and stops, and what follows", "Condition*", "Assert*",
		"StopWhenUnneeded", "RefuseManualStart", "RefuseManualStop", "AllowIsolate",
		"OnSuccessJobMode", "OnFailureJobMode", "OnFailureIsolate", "IgnoreOnIsolate",
		"IgnoreOnSnapshot", "SurviveFinalKillSignal", "JobTimeoutSec",
		"JobRunningTimeoutSec", "JobTimeoutAction", "JobTimeoutRebootArgument",
		"StartLimitIntervalSec", "StartLimitInterval", "StartLimitBurst",
		"StartLimitAction", "FailureAction", "SuccessAction", "FailureActionExitStatus",
		"SuccessActionExitStatus", "RebootArgument", "CollectMode"),
	ASSAY_FIELD_IRRELEVANT("systemd passes over them", "X-*"),
	{ NULL },
};

const struct assay_field_rule install_fields[] = {
	ASSAY_FIELD_IRRELEVANT("They say when it is started, and under which names", "Alias",
			       "WantedBy", "RequiredBy", "UpheldBy", "Also", "DefaultInstance"),
	ASSAY_FIELD_IRRELEVANT("systemd passes over them", "X-*"),
	{ NULL },
};

const struct assay_field_rule service_fields[] = {
	ASSAY_FIELD_READ("Type", "ExecCondition", "ExecStartPre", "ExecStart", "ExecStartPost",
			 "ExecReload", "ExecReloadPost", "ExecStop", "ExecStopPost",
			 "PermissionsStartOnly", "RootDirectoryStartOnly"),
	ASSAY_FIELD_READ("User", "Group", "SupplementaryGroups", "DynamicUser", "PrivateUsers",
			 "CapabilityBoundingSet", "AmbientCapabilities", "NoNewPrivileges",
			 "SystemCallFilter", "SystemCallArchitectures", "RestrictAddressFamilies",
			 "RestrictNamespaces", "RestrictRealtime", "RestrictSUIDSGID",
			 "MemoryDenyWriteExecute", "LockPersonality", "PrivateDevices",
			 "ProtectClock", "ProtectHostname", "ProtectKernelTunables",
			 "ProtectKernelModules", "ProtectKernelLogs", "ProtectControlGroups"),
	ASSAY_FIELD_READ("RootDirectory", "RootImage", "ProtectSystem", "ProtectHome",
			 "TemporaryFileSystem", "BindPaths", "BindReadOnlyPaths", "ReadWritePaths",
			 "ReadWriteDirectories", "ReadOnlyPaths", "ReadOnlyDirectories",
			 "RuntimeDirectory", "StateDirectory", "CacheDirectory", "LogsDirectory",
			 "ConfigurationDirectory", "PrivateTmp"),
	ASSAY_FIELD_READ("PrivateNetwork", "NetworkNamespacePath", "IPAddressAllow",
			 "IPAddressDeny", "RestrictNetworkInterfaces", "IPEgressFilterPath",
			 "PrivateIPC", "IPCNamespacePath", "PrivatePIDs"),
	ASSAY_FIELD_READ("Environment", "PassEnvironment", "UnsetEnvironment", "SetCredential",
			 "SetCredentialEncrypted", "LoadCredential", "LoadCredentialEncrypted",
			 "ImportCredential"),
	ASSAY_FIELD_READ("MemoryMax", "MemoryLimit", "TasksMax", "Slice"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ENVIRONMENT, "takes variables from another file",
			   "EnvironmentFile"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SECRETS, "gives it text that is not examined",
			   "StandardInputText", "StandardInputData"),
	ASSAY_FIELD_DOUBTS_UNLESS(
		ASSAY_LIST("null", "data"), ASSAY_FACT_SECRETS | ASSAY_FACT_EGRESS,
		"gives it a file, terminal or socket of the host", "StandardInput"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS | ASSAY_FACT_SECRETS | ASSAY_FACT_EGRESS,
			   "gives it descriptors that were opened on the host", "OpenFile",
			   "Sockets"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "gives it more of the host's files", "MountImages",
			   "ExtensionImages", "ExtensionDirectories"),
	ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("private"), ASSAY_FACT_SECRETS,
				  "shares a kernel keyring with it", "KeyringMode"),
	ASSAY_FIELD_DOUBTS(FACTS_SECRETS | FACTS_LIMITS | ASSAY_FACT_CAPABILITIES |
				   ASSAY_FACT_MOUNTS | ASSAY_FACT_EGRESS,
			   "runs PAM modules, which can change its session", "PAMName"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ROOT | ASSAY_FACT_CAPABILITIES,
			   "joins a user namespace that was made elsewhere", "UserNamespacePath"),
	ASSAY_FIELD_DOUBTS(UNIT_FILES | UNIT_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_IPC,
			   "lets it change its own namespaces", "DelegateNamespaces"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_CAPABILITIES, "lets it load BPF programs",
			   "BPFDelegateCommands", "BPFDelegateMaps", "BPFDelegatePrograms",
			   "BPFDelegateAttachments"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "attaches a program that may redirect its traffic",
			   "BPFProgram"),
	ASSAY_FIELD_IRRELEVANT(
		"They say how it is started, watched and ended", "PIDFile", "Restart", "RestartSec",
		"RestartSteps", "RestartMaxDelaySec", "RestartMode", "TimeoutSec",
		"TimeoutStartSec", "TimeoutStopSec", "TimeoutAbortSec", "TimeoutCleanSec",
		"TimeoutStartFailureMode", "TimeoutStopFailureMode", "RuntimeMaxSec",
		"RuntimeRandomizedExtraSec", "WatchdogSec", "StartLimitInterval", "StartLimitBurst",
		"StartLimitAction", "FailureAction", "RebootArgument", "ExitType",
		"RemainAfterExit", "GuessMainPID", "RestartPreventExitStatus",
		"RestartForceExitStatus", "SuccessExitStatus", "NonBlocking", "BusName",
		"FileDescriptorStoreMax", "FileDescriptorStorePreserve", "NotifyAccess",
		"USBFunctionDescriptors", "USBFunctionStrings", "OOMPolicy", "ReloadSignal",
		"SendSIGKILL", "SendSIGHUP", "KillMode", "KillSignal", "RestartKillSignal",
		"FinalKillSignal", "WatchdogSignal", "IgnoreSIGPIPE", "WorkingDirectory",
		"ExecSearchPath", "Personality", "SetLoginEnvironment", "SysVStartPriority"),
	ASSAY_FIELD_IRRELEVANT("They say where its output goes", "StandardOutput", "StandardError",
			       "TTYPath", "TTYReset", "TTYVHangup", "TTYVTDisallocate", "TTYRows",
			       "TTYColumns", "SyslogIdentifier", "SyslogFacility", "SyslogLevel",
			       "SyslogLevelPrefix", "LogLevelMax", "LogRateLimitIntervalSec",
			       "LogRateLimitBurst", "LogExtraFields", "LogFilterPatterns",
			       "LogNamespace", "BindLogSockets", "UtmpIdentifier", "UtmpMode",
			       "CoredumpFilter", "CoredumpReceive", "SystemCallLog"),
	ASSAY_FIELD_IRRELEVANT(
		"They say how its images and folders are made and checked", "RootImageOptions",
		"RootImagePolicy", "RootHash", "RootHashSignature", "RootVerity", "RootEphemeral",
		"ExtensionImagePolicy", "MountImagePolicy", "MountFlags", "UMask",
		"RuntimeDirectoryPreserve", "RuntimeDirectoryMode", "StateDirectoryMode",
		"CacheDirectoryMode", "LogsDirectoryMode", "ConfigurationDirectoryMode",
		"StateDirectoryAccounting", "StateDirectoryQuota", "CacheDirectoryAccounting",
		"CacheDirectoryQuota", "LogsDirectoryAccounting", "LogsDirectoryQuota"),
	ASSAY_FIELD_IRRELEVANT("The host's /proc, /sys and /dev are taken to be mounted",
			       "MountAPIVFS"),
	ASSAY_FIELD_IRRELEVANT(
		"They only confine it further, and no pass rests on them", "InaccessiblePaths",
		"InaccessibleDirectories", "ExecPaths", "NoExecPaths", "PrivateMounts",
		"PrivateBPF", "ProtectProc", "ProcSubset", "RemoveIPC", "RestrictFileSystems",
		"SecureBits", "SystemCallErrorNumber", "SELinuxContext", "AppArmorProfile",
		"SmackProcessLabel", "DeviceAllow", "DevicePolicy", "IPIngressFilterPath",
		"SocketBindAllow", "SocketBindDeny", "NFTSet"),
	ASSAY_FIELD_IRRELEVANT("It can divide its own share, but not enlarge it", "Delegate",
			       "DelegateSubgroup", "DisableControllers"),
	ASSAY_FIELD_IRRELEVANT(
		"Only the limits on the whole unit's memory and tasks are judged", "LimitCPU",
		"LimitFSIZE", "LimitDATA", "LimitSTACK", "LimitCORE", "LimitRSS", "LimitNOFILE",
		"LimitAS", "LimitNPROC", "LimitMEMLOCK", "LimitLOCKS", "LimitSIGPENDING",
		"LimitMSGQUEUE", "LimitNICE", "LimitRTPRIO", "LimitRTTIME", "Nice",
		"OOMScoreAdjust", "TimerSlackNSec", "IOSchedulingClass", "IOSchedulingPriority",
		"CPUSchedulingPolicy", "CPUSchedulingPriority", "CPUSchedulingResetOnFork",
		"CPUAffinity", "NUMAPolicy", "NUMAMask", "AllowedCPUs", "StartupAllowedCPUs",
		"AllowedMemoryNodes", "StartupAllowedMemoryNodes", "CPUAccounting", "CPUWeight",
		"StartupCPUWeight", "CPUShares", "StartupCPUShares", "CPUQuota",
		"CPUQuotaPeriodSec", "MemoryAccounting", "MemoryKSM", "MemoryMin",
		"DefaultMemoryMin", "MemoryLow", "DefaultMemoryLow", "StartupMemoryLow",
		"DefaultStartupMemoryLow", "MemoryHigh", "StartupMemoryHigh", "StartupMemoryMax",
		"MemorySwapMax", "StartupMemorySwapMax", "MemoryZSwapMax", "StartupMemoryZSwapMax",
		"MemoryZSwapWriteback", "MemoryPressureWatch", "MemoryPressureThresholdSec",
		"IOAccounting", "IOWeight", "StartupIOWeight", "IODeviceWeight",
		"IOReadBandwidthMax", "IOWriteBandwidthMax", "IOReadIOPSMax", "IOWriteIOPSMax",
		"IODeviceLatencyTargetSec", "BlockIOAccounting", "BlockIOWeight",
		"StartupBlockIOWeight", "BlockIODeviceWeight", "BlockIOReadBandwidth",
		"BlockIOWriteBandwidth", "TasksAccounting", "IPAccounting", "ManagedOOMSwap",
		"ManagedOOMMemoryPressure", "ManagedOOMMemoryPressureLimit",
		"ManagedOOMMemoryPressureDurationSec", "ManagedOOMPreference"),
	ASSAY_FIELD_IRRELEVANT("systemd passes over them", "X-*", "Capabilities", "NetClass",
			       "BusPolicy"),
	{ NULL },
};

const struct assay_field_rule shown_fields[] = {
	ASSAY_FIELD_READ("Id", "LoadState", "ControlGroup", "FragmentPath", "UID", "TriggeredBy",
			 "ExecConditionEx", "ExecStartPreEx", "ExecStartEx", "ExecStartPostEx",
			 "ExecReloadEx", "ExecReloadPostEx", "ExecStopEx", "ExecStopPostEx"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ENVIRONMENT, "takes variables from another file",
			   "EnvironmentFiles"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL,
			   "says that its files have changed since; reload, and capture it again",
			   "NeedDaemonReload"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS | ASSAY_FACT_SECRETS | ASSAY_FACT_EGRESS,
			   "gives it descriptors that were opened on the host",
			   "ExtraFileDescriptorNames"),
	ASSAY_FIELD_IRRELEVANT(
		"They repeat a directive in another form", "PrivateTmpEx", "PrivateUsersEx",
		"ProtectControlGroupsEx", "ProtectHostnameEx", "Limit*", "Timeout*", "RestartUSec*",
		"RestartMaxDelayUSec", "RuntimeMaxUSec", "RuntimeRandomizedExtraUSec", "Watchdog*",
		"Job*", "StartLimitIntervalUSec", "CPUQuota*", "CPUAffinityFromNUMA",
		"IODeviceLatencyTargetUSec", "LogRateLimitIntervalUSec",
		"MemoryPressureThresholdUSec", "ManagedOOMMemoryPressureDurationUSec",
		"SyslogPriority", "DelegateControllers", "RootHashPath", "RootHashSignaturePath",
		"RuntimeDirectorySymlink", "StateDirectorySymlink", "CacheDirectorySymlink",
		"LogsDirectorySymlink", "StandardInputFileDescriptorName",
		"StandardOutputFileDescriptorName", "StandardErrorFileDescriptorName",
		"SameProcessGroup"),
	ASSAY_FIELD_IRRELEVANT("They name related units and files", "Names", "Following",
			       "RequisiteOf", "BoundBy", "ConsistsOf", "ConflictedBy",
			       "OnSuccessOf", "OnFailureOf", "Triggers", "SliceOf", "DropInPaths",
			       "Refs"),
	ASSAY_FIELD_IRRELEVANT(
		"They are its present state", "Active*", "Inactive*", "StateChange*", "SubState",
		"FreezerState", "UnitFileState", "UnitFilePreset", "LoadError", "Can*", "Transient",
		"Perpetual", "InvocationID", "DebugInvocation", "Markers", "ActivationDetails",
		"AccessSELinuxContext", "MainPID", "ControlPID", "ControlGroupId", "GID",
		"NRestarts", "NFileDescriptorStore", "Status*", "Result", "ReloadResult",
		"CleanResult", "LiveMountResult", "ExecMain*", "Effective*", "MemoryCurrent",
		"MemoryPeak", "MemoryAvailable", "MemorySwapCurrent", "MemorySwapPeak",
		"MemoryZSwapCurrent", "CPUUsageNSec", "TasksCurrent", "IPIngressBytes",
		"IPIngressPackets", "IPEgressBytes", "IPEgressPackets", "IOReadBytes",
		"IOReadOperations", "IOWriteBytes", "IOWriteOperations", "OOMKills",
		"ManagedOOMKills", "StateDirectoryQuotaUsage", "CacheDirectoryQuotaUsage",
		"LogsDirectoryQuotaUsage"),
	{ NULL },
};

#define each_directive(each, unit)                                                                 \
	for (struct directive * (each) = (struct directive *)(void *)(unit)->directives->data;     \
	     (each) != NULL && (each) < &g_array_index((unit)->directives, struct directive,       \
						       (unit)->directives->len);                   \
	     (each)++)

void
unit_add(struct unit *unit, const struct held *file, const json_t *assignments)
{
	assay_json_each (each, assignments) {
		struct directive directive = {
			assay_json_string(each, "section"),
			assay_json_string(each, "key"),
			assay_json_string(each, "value"),
			file,
			(int)json_integer_value(json_object_get(each, "line")),
		};

		if (unit->line == 0 && file == unit->file && unit->shown)
			unit->line = directive.line;
		else if (unit->line == 0 && file == unit->file &&
			 strcmp(directive.section, "Service") == 0)
			unit->line = (int)json_integer_value(json_object_get(each, "header"));

		/* With --all, systemctl also prints what is empty or cannot be shown. */
		if (!unit->shown || *directive.key == '\0' ||
		    !g_strv_contains(ASSAY_LIST("", "[unprintable]"), directive.value) ||
		    (*directive.value && strcmp(directive.key, "Environment") == 0))
			g_array_append_val(unit->directives, directive);
	}
	unit->line = unit->line ?: unit->file->item.line;
}

/* systemd passes over a directive that is in the wrong section. */
static bool
is_one_of(const struct unit *unit, const struct directive *directive, const char *const *keys)
{
	return g_strv_contains(keys, directive->key) &&
	       (unit->shown ||
		strcmp(directive->section,
		       strcmp(directive->key, "JoinsNamespaceOf") ? "Service" : "Unit") == 0);
}

static void
cite(struct unit *unit, const struct directive *directive)
{
	held_cite(unit->reader, directive->file, directive->line, directive->key);
}

struct directive *
unit_next_of_all(struct unit *unit, const char *const *keys, struct directive *after)
{
	struct directive *all = (struct directive *)(void *)unit->directives->data;

	for (size_t i = after ? (size_t)(after - all) + 1 : 0; i < unit->directives->len; i++)
		if (is_one_of(unit, &all[i], keys)) {
			cite(unit, &all[i]);
			return &all[i];
		}
	if (after == NULL)
		held_cite(unit->reader, unit->file, unit->line, *keys);
	return NULL;
}

struct directive *
unit_next(struct unit *unit, const char *const *keys, struct directive *after)
{
	if (after == NULL) {
		each_directive (directive, unit)
			if (*directive->value == '\0' && is_one_of(unit, directive, keys))
				after = directive;
		if (after != NULL)
			cite(unit, after);
	}
	return unit_next_of_all(unit, keys, after);
}

const char *
unit_text(struct unit *unit, const char *key)
{
	const char *value = NULL;

	unit_each (directive, unit, key)
		value = directive->value;
	return value;
}

const char *
unit_choice(struct unit *unit, unsigned facts, const char *key, const char *const *others)
{
	const struct directive *last = NULL;

	for (struct directive *each = NULL; (each = unit_next_of_all(unit, ASSAY_LIST(key), each));)
		if (unit_parse_flag(each->value) >= 0 ||
		    (others != NULL && g_strv_contains(others, each->value)))
			last = each;
		else
			each->misread |= facts;
	if (last == NULL)
		return "no";
	cite(unit, last);

	int flag = unit_parse_flag(last->value);

	return flag < 0 ? last->value : flag ? "yes" : "no";
}

bool
unit_flag(struct unit *unit, unsigned facts, const char *key)
{
	return strcmp(unit_choice(unit, facts, key, NULL), "yes") == 0;
}

char **
unit_words(struct directive *directive, unsigned facts, size_t offset)
{
	char **words = unit_split_words(directive->value + offset);

	if (words == NULL)
		directive->misread |= facts;
	return words ?: g_new0(char *, 1);
}

static const struct assay_field_rule *const *
tables_of(const struct unit *unit, const char *section)
{
	static const struct assay_field_rule *const tables[][5] = {
		{ service_fields, unit_fields, install_fields, shown_fields },
		{ service_fields },
		{ unit_fields },
		{ install_fields },
	};
	const char *const sections[] = { NULL, "Service", "Unit", "Install" };

	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
		if (unit->shown || g_strcmp0(section, sections[i]) == 0)
			return tables[i];
	return NULL;
}

static void
account_for(struct unit *unit, const struct directive *directive, GHashTable *seen)
{
	const struct assay_field_rule *const *tables = tables_of(unit, directive->section);
	const struct assay_field_rule *rule = NULL;
	struct reader *reader = unit->reader;

	cite(unit, directive);
	if (tables == NULL || *directive->key == '\0') {
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACTS_ALL,
				    "Line %d of %s is not a directive of [Unit], [Service] or "
				    "[Install]",
				    directive->line, directive->file->input.path);
		return;
	}
	for (size_t i = 0; tables[i] != NULL && rule == NULL; i++)
		rule = assay_field_table_find(tables[i], directive->key);
	if (directive->misread != 0)
		reader_doubt(reader, directive->misread,
			     "has a value that assay does not understand, and that systemd may "
			     "pass over");
	if (rule == NULL) {
		g_autofree char *field = g_strdup_printf("%s%s%s", directive->section,
							 unit->shown ? "" : ".", directive->key);

		/* Past a few, finding the nearest name would only take time. */
		held_cite(reader, directive->file, directive->line, field);
		if (g_hash_table_add(seen, g_steal_pointer(&field)))
			reader_meet_unknown(
				reader, ASSAY_FACTS_ALL,
				g_hash_table_size(seen) > 100
					? NULL
					: assay_field_tables_nearest(tables, directive->key));
	} else if (rule->use == ASSAY_FIELD_IS_DOUBTED &&
		   g_hash_table_add(seen, g_strdup(directive->key))) {
		const char *value = unit_text(unit, directive->key);

		if (value != NULL && (rule->defaults ? !g_strv_contains(rule->defaults, value)
						     : strcmp(value, "no") != 0))
			reader_doubt(reader, rule->facts, rule->why);
	}
}

void
unit_account(struct unit *unit)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	each_directive (directive, unit)
		if (!g_str_has_prefix(directive->section, "X-"))
			account_for(unit, directive, seen);
}
