#include "agent.h"

#include <assay/text.h>

#include <fnmatch.h>
#include <string.h>

struct doubt {
	unsigned facts;
	const struct layer *layer;
	int line;
	char *field, *sentence;
};

static void
doubt_clear(void *data)
{
	g_free(((struct doubt *)data)->field);
	g_free(((struct doubt *)data)->sentence);
}

bool
layer_is_at(const struct layer *layer, const char *glob)
{
	g_autofree char *anywhere = g_strconcat("*/", glob, NULL);

	return fnmatch(anywhere, layer->path, 0) == 0;
}

/* PROJECT/PRODUCT for the strongest layer that lies in a project; otherwise FILE/PRODUCT. */
static char *
workload_of(const struct agent *agent)
{
	const struct product *product = agent->product;

	for (size_t i = agent->count; i-- > 0 && product->folder;) {
		g_autofree char *folder = g_path_get_dirname(agent->layers[i].path);
		g_autofree char *name = g_path_get_basename(folder);
		g_autofree char *above = g_path_get_dirname(folder);
		g_autofree char *project = g_path_get_basename(above);

		if (strcmp(name, product->folder) == 0)
			return g_build_filename(project, product->format->name, NULL);
	}
	return g_build_filename(agent->layers[agent->count - 1].item->input->path,
				product->format->name, NULL);
}

void
agent_start(struct agent *agent, struct survey *survey, const struct product *product,
	    const struct capture_item *items, size_t count)
{
	const struct capture_item *last = &items[count - 1];

	*agent = (struct agent){
		reader_start(survey, last, last->input->path, product->format->name),
		product,
		g_new0(struct layer, count),
		count,
		.line = last->line,
		.doubts = g_array_new(FALSE, FALSE, sizeof(struct doubt)),
		.kept = json_array(),
	};
	g_array_set_clear_func(agent->doubts, doubt_clear);
	for (size_t i = 0; i < count; i++)
		agent->layers[i] =
			(struct layer){ &items[i],
					g_canonicalize_filename(items[i].input->path, NULL), 1 };
	agent->layer = &agent->layers[count - 1];

	g_autofree char *workload = workload_of(agent);

	assay_sandbox_set_label(agent->reader.sandbox, ASSAY_LABEL_WORKLOAD, workload);
	assay_sandbox_set(agent->reader.sandbox, ASSAY_FACT_BYPASSES, true);
}

/* A reader cites the sandbox's own file, so that changes with the layer. */
void
agent_enter(struct agent *agent, const struct layer *layer)
{
	if (agent->layer == layer)
		return;
	agent->layer = layer;
	agent->reader.item = layer->item;
	assay_sandbox_set_label(agent->reader.sandbox, ASSAY_LABEL_FILE, layer->item->input->path);
}

void
agent_doubt_because(struct agent *agent, unsigned facts, const char *sentence)
{
	/* Only the first doubt about a fact is kept. */
	if ((facts & ~agent->doubted) == 0)
		return;

	struct doubt doubt = { facts, agent->layer, agent->line, g_strdup(agent->reader.field->str),
			       g_strdup(sentence) };

	agent->doubted |= facts;
	g_array_append_val(agent->doubts, doubt);
}

void
agent_doubt(struct agent *agent, unsigned facts, const char *predicate, ...)
{
	va_list arguments;

	va_start(arguments, predicate);
	g_autofree char *text = g_strdup_vprintf(predicate, arguments);
	va_end(arguments);

	g_autofree char *sentence = g_strdup_printf("\"%s\" %s", agent->reader.field->str, text);

	agent_doubt_because(agent, facts, sentence);
}

void
agent_bypass(struct agent *agent, unsigned undone, const char *clause, ...)
{
	va_list arguments;

	va_start(arguments, clause);
	g_autofree char *text = g_strdup_vprintf(clause, arguments);
	va_end(arguments);

	g_autofree char *sentence =
		g_strconcat("It may be able to bypass this restriction, because ", text, NULL);

	assay_sandbox_add(agent->reader.sandbox, ASSAY_FACT_BYPASSES, text);
	agent_doubt_because(agent, undone, sentence);
	if (undone != 0)
		agent_caveat(agent, ASSAY_FACT_PRIVILEGED,
			     "A command that gets outside has the privileges of the agent's user");
}

void
agent_exempt(struct agent *agent, const char *command, bool any_arguments)
{
	/* These reach whatever address they are given, or run any other command. */
	static const char *const general[] = {
		"*",   "bash", "bun",  "curl", "docker", "env",	   "git",     "nc",    "node",
		"npm", "npx",  "pip",  "pnpm", "podman", "python", "python3", "rsync", "scp",
		"sh",  "ssh",  "sudo", "uv",   "wget",	 "zsh",	   NULL,
	};

	if (*command == '\0' || strpbrk(command, " \t\n=") != NULL)
		agent_bypass(agent, FACTS_CONFINEMENT, "a command runs outside it");
	else
		agent_bypass(agent, FACTS_CONFINEMENT, "%.100s runs outside it", command);
	if (any_arguments && g_strv_contains(general, command))
		agent_allow_host(agent, "*");
}

void
agent_caveat(struct agent *agent, unsigned facts, const char *sentence)
{
	for (; facts; facts &= facts - 1) {
		GString **caveat = &agent->caveats[g_bit_nth_lsf(facts, -1)];

		if (*caveat == NULL)
			*caveat = g_string_new(sentence);
		else if (strstr((*caveat)->str, sentence) == NULL)
			g_string_append_printf(*caveat, ". %s", sentence);
	}
}

void
agent_default(struct agent *agent, unsigned facts)
{
	g_autofree char *sentence =
		g_strdup_printf("This rests on the default of \"%s\" in %s",
				agent->reader.field->str, agent->product->title);

	agent_caveat(agent, facts, sentence);
}

/* No managed layer locks a pass: in each product a user can still run something outside. */
static void
state_basis(struct agent *agent)
{
	assay_sandbox *sandbox = agent->reader.sandbox;
	unsigned stated = FACTS_POLICY | FACTS_POWERS | ASSAY_FACT_ROOT | ASSAY_FACT_ISOLATION;
	g_autofree char *word =
		g_strdup_printf("This takes the files given for all of the settings, which %s "
				"could change",
				agent->product->others);

	assay_sandbox_take_word(sandbox, stated, word);
	for (unsigned bit = 0; bit < G_N_ELEMENTS(agent->caveats); bit++) {
		if (agent->caveats[bit] == NULL)
			continue;
		assay_sandbox_caveat(sandbox, 1U << bit, agent->caveats[bit]->str);
		g_string_free(agent->caveats[bit], TRUE);
	}
}

void
agent_finish(struct agent *agent,
	     const struct assay_field_rule *(*table_of)(const struct layer *layer))
{
	struct reader *reader = &agent->reader;

	for (guint i = 0; i < agent->doubts->len; i++) {
		const struct doubt *doubt = &g_array_index(agent->doubts, struct doubt, i);

		assay_sandbox_cite(reader->sandbox, doubt->layer->item->input->path, doubt->line,
				   *doubt->field ? doubt->field : NULL);
		assay_sandbox_doubt(reader->sandbox, doubt->facts, "%s", doubt->sentence);
	}
	for (struct layer *layer = agent->layers; layer < agent->layers + agent->count; layer++) {
		agent_enter(agent, layer);
		reader_account(reader,
			       table_of ? table_of(layer) : agent->product->format->tables[0],
			       layer->item->value, FACTS_POLICY);
		g_free(layer->path);
	}
	state_basis(agent);
	if (agent->remedies != NULL)
		assay_sandbox_advise(reader->sandbox, agent->remedies);
	assay_sandbox_advise(reader->sandbox, agent->product->remedies);
	assay_sandbox_advise(reader->sandbox, agent_remedies);
	reader_emit(reader, reader->item->line);
	reader_clear(reader);
	g_array_unref(agent->doubts);
	g_clear_pointer(&agent->views, g_ptr_array_unref);
	json_decref(agent->kept);
	g_free(agent->layers);
}

bool
agent_has_any(const json_t *group, const char *const *keys)
{
	while (*keys && json_object_get(group, *keys) == NULL)
		keys++;
	return *keys != NULL;
}

bool
agent_has_only(const json_t *group, const struct assay_field_rule *table)
{
	const char *key;
	json_t *value;

	json_object_foreach ((json_t *)group, key, value)
		if (assay_field_table_find(table, key) == NULL)
			return false;
	return json_object_size(group) > 0;
}

static void
state_process(struct agent *agent, enum assay_isolation isolation)
{
	assay_sandbox *sandbox = agent->reader.sandbox;

	assay_sandbox_set(sandbox, ASSAY_FACT_ISOLATION, isolation);
	assay_sandbox_set(sandbox, FACTS_LIMITS, 0);
	agent_doubt_because(agent, ASSAY_FACT_ROOT, "It runs as whoever starts the agent");
}

void
agent_state_unconfined(struct agent *agent)
{
	assay_sandbox *sandbox = agent->reader.sandbox;

	state_process(agent, ASSAY_ISOLATION_NONE);
	assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_IPC,
			  ASSAY_NAMESPACE_HOST);
	assay_sandbox_set(sandbox,
			  ASSAY_FACT_NO_NEW_PRIVILEGES | ASSAY_FACT_SYSCALL_FILTER |
				  ASSAY_FACT_READ_ONLY_ROOT,
			  false);
	assay_sandbox_add_mount(sandbox, ASSAY_MOUNT_BIND, "/", NULL, false);
	agent_bypass(agent, 0, "every command runs with no sandbox");
	agent_doubt_because(agent, FACTS_POWERS,
			    "With no sandbox, it has the privileges of whoever starts the agent");
}

void
agent_state_confined(struct agent *agent, enum assay_namespace ipc)
{
	assay_sandbox *sandbox = agent->reader.sandbox;
	g_autofree char *built_in =
		g_strdup_printf("This is how %s works on Linux", agent->product->title);

	state_process(agent, ASSAY_ISOLATION_SHARED_KERNEL);
	assay_sandbox_set_label(sandbox, ASSAY_LABEL_RUNTIME, "bubblewrap");
	assay_sandbox_set(sandbox, ASSAY_FACT_PID, ASSAY_NAMESPACE_PRIVATE);
	assay_sandbox_set(sandbox, ASSAY_FACT_IPC, ipc);
	assay_sandbox_set(sandbox, ASSAY_FACT_PRIVILEGED, false);
	assay_sandbox_set(sandbox,
			  ASSAY_FACT_NO_NEW_PRIVILEGES | ASSAY_FACT_SYSCALL_FILTER |
				  ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_USER_NAMESPACE,
			  true);
	agent_caveat(agent,
		     ASSAY_FACT_PID | ASSAY_FACT_IPC | FACTS_PRIVILEGES | ASSAY_FACT_READ_ONLY_ROOT,
		     built_in);
}

void
agent_state_network(struct agent *agent, enum assay_namespace network)
{
	assay_sandbox *sandbox = agent->reader.sandbox;

	assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK, network);
	if (network != ASSAY_NAMESPACE_PRIVATE)
		return;
	assay_sandbox_set(sandbox, ASSAY_FACT_EGRESS, true);
	assay_sandbox_set_label(sandbox, ASSAY_LABEL_ENFORCER, "its proxy");
}

void
agent_allow_host(struct agent *agent, const char *entry)
{
	const char *colon = strrchr(entry, ':');
	bool has_port = colon != NULL && colon[1] != '\0' &&
			colon[1 + strspn(colon + 1, G_CSET_DIGITS)] == '\0' &&
			(*entry == '[' ? colon[-1] == ']' : strchr(entry, ':') == colon);
	g_autofree char *host = g_ascii_strdown(entry, has_port ? colon - entry : -1);
	g_autofree char *ports = has_port ? g_strconcat("TCP ", colon + 1, NULL) : NULL;

	/* What is no host may be a URL with a password. */
	if (*host == '\0' || host[strspn(host, G_CSET_a_2_z G_CSET_DIGITS "*.:_-[]")] != '\0') {
		agent_doubt(agent, FACTS_NETWORK, "cannot be read as a host's name or address");
		return;
	}
	assay_sandbox_add_destination(agent->reader.sandbox, ASSAY_TO_NAME,
				      g_strstrip(g_strdelimit(host, "[]", ' ')), NULL, ports);
}

void
agent_share(struct agent *agent, const char *path, bool writable)
{
	/* A pattern may stand for all that is in the folder before it. */
	g_autofree char *fixed = g_strndup(path, strcspn(path, "*?[{"));
	g_autofree char *folder = strlen(fixed) < strlen(path) ? g_path_get_dirname(fixed) : NULL;
	const char *source = folder ?: path;

	if (*source == '\0')
		return;
	if (strchr("/~$", *source) == NULL && strstr(path, "..") == NULL && source[1] != ':')
		return;
	assay_sandbox_add_mount(agent->reader.sandbox,
				agent->sockets ? ASSAY_MOUNT_BIND : ASSAY_MOUNT_FILES,
				strstr(path, "..") ? path : source, NULL, !writable);
	if (writable && *source == '/' && path_is_root(source))
		assay_sandbox_set(agent->reader.sandbox, ASSAY_FACT_READ_ONLY_ROOT, false);
}
