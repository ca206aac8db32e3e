/* A code interpreter of Amazon Bedrock AgentCore, in a CloudFormation template or in version
 * 2023-06-05 of the control plane's API. The two differ in the case of a field's first letter. */
#include "destinations.h"
#include "formats.h"
#include "hosted.h"
#include "remedies.h"

#include <assay/text.h>

#include <string.h>

#define INTERPRETER "AWS::BedrockAgentCore::CodeInterpreterCustom"

static const struct assay_field_rule network_fields[] = {
	ASSAY_FIELD_READ("NetworkMode", "networkMode"),
	ASSAY_FIELD_IRRELEVANT("In a VPC its egress is unknown anyway", "VpcConfig", "vpcConfig"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "is decided when the stack is deployed", "Fn::*",
			   "Ref"),
	{ NULL },
};

static const struct assay_field_rule interpreter_fields[] = {
	ASSAY_FIELD_READ("ExecutionRoleArn", "executionRoleArn", "name"),
	ASSAY_FIELD_PART(ASSAY_FACT_EGRESS, network_fields, "NetworkConfiguration",
			 "networkConfiguration"),
	ASSAY_FIELD_IRRELEVANT("They are authorities that it trusts, not keys", "Certificates",
			       "certificates"),
	ASSAY_FIELD_IRRELEVANT("They are notes and status", "Description", "Name",
			       "ResponseMetadata", "Tags", "clientToken", "codeInterpreterArn",
			       "codeInterpreterId", "createdAt", "description", "failureReason",
			       "lastUpdatedAt", "status", "tags"),
	{ NULL },
};

static const struct assay_field_rule resource_fields[] = {
	ASSAY_FIELD_READ("Type"),
	ASSAY_FIELD_PART(ASSAY_FACTS_ALL, interpreter_fields, "Properties"),
	ASSAY_FIELD_IRRELEVANT("They say when CloudFormation makes and removes it", "Condition",
			       "CreationPolicy", "DeletionPolicy", "DependsOn", "Metadata",
			       "UpdatePolicy", "UpdateReplacePolicy"),
	{ NULL },
};

static const struct assay_remedy remedies[] = {
	{ ASSAY_FACT_EGRESS, "*NetworkMode",
	  "Set NetworkMode to \"VPC\", with a VpcConfig whose security groups allow only the "
	  "destinations that are needed" },
	{ ASSAY_FACT_EGRESS, NULL,
	  "Set networkMode to \"VPC\", with a vpcConfig whose security groups allow only the "
	  "destinations that are needed" },
	{ ASSAY_FACT_SECRETS, "*ExecutionRoleArn",
	  "Remove ExecutionRoleArn, since any code in the interpreter can fetch that role's "
	  "credentials" },
	{ ASSAY_FACT_SECRETS, NULL,
	  "Remove executionRoleArn, since any code in the interpreter can fetch that role's "
	  "credentials" },
	{ 0 },
};

static bool
is_template(const json_t *value)
{
	const char *key;
	json_t *resource;

	json_object_foreach (json_object_get(value, "Resources"), key, resource)
		if (assay_json_is(resource, "Type", INTERPRETER))
			return true;
	return false;
}

/* A request has no id, and that for a browser looks the same unless its mode is SANDBOX. */
static bool
recognises(const json_t *value)
{
	return is_template(value) || assay_json_string(value, "codeInterpreterId") != NULL ||
	       assay_json_is(json_object_get(value, "networkConfiguration"), "networkMode",
			     "SANDBOX");
}

static void
read_network(struct reader *reader, const json_t *settings, const char *path)
{
	const unsigned fact = ASSAY_FACT_EGRESS;
	bool computed = false;
	const char *mode =
		json_string_value(assay_field_get(settings, path, ASSAY_FIELD_TEXT, &computed));

	reader_cite(reader, settings, path);
	if (g_strcmp0(mode, "PUBLIC") == 0) {
		destination_add(reader, "0.0.0.0/0", INTERNAL_BLOCKS, NULL);
		reader_doubt(
			reader, fact,
			"is PUBLIC, and only AWS can show which internal addresses it reaches");
	} else if (g_strcmp0(mode, "SANDBOX") == 0) {
		reader_doubt(
			reader, fact,
			"is SANDBOX, in which it still reaches Amazon S3, where anyone can own "
			"a bucket");
	} else if (g_strcmp0(mode, "VPC") == 0) {
		reader_doubt(reader, fact,
			     "is VPC, so the security groups and routes of that VPC decide");
	} else {
		reader_doubt(
			reader, fact,
			computed ? "is decided when the stack is deployed; supply the output of "
				   "get-code-interpreter"
				 : "is not PUBLIC, SANDBOX or VPC; supply the output of "
				   "get-code-interpreter");
	}
}

/* In every mode, any code in it can fetch the role's credentials from the metadata service. */
static void
read_role(struct reader *reader, const json_t *settings, const char *key)
{
	const json_t *role = json_object_get(settings, key);

	reader_cite(reader, settings, key);
	if (json_object_get(role, "Fn::If") != NULL)
		reader_doubt(reader, ASSAY_FACT_SECRETS, "may give it the credentials of a role");
	else if (!assay_field_is_empty(role) && !assay_json_is(role, "Ref", "AWS::NoValue"))
		reader_add_secret(reader, "the credentials of its execution role");
}

/* resource is NULL for the API's form. */
static void
read_interpreter(struct survey *survey, const struct capture_item *item, const char *name,
		 const json_t *resource)
{
	const json_t *settings = resource ? json_object_get(resource, "Properties") : item->value;
	reader_auto reader = reader_start(survey, item, name, "agentcore");

	read_network(&reader, settings,
		     resource ? "NetworkConfiguration.NetworkMode"
			      : "networkConfiguration.networkMode");
	read_role(&reader, settings, resource ? "ExecutionRoleArn" : "executionRoleArn");
	assay_sandbox_set(reader.sandbox, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_VIRTUAL_MACHINE);
	reader_account(&reader, resource ? resource_fields : interpreter_fields,
		       resource ? resource : settings, ASSAY_FACTS_ALL);
	hosted_finish(&reader, "AWS");
	assay_sandbox_advise(reader.sandbox, remedies);
	reader_emit(&reader, resource ? assay_document_line(item->document, resource) : item->line);
}

/* Runtimes and browsers run code too, and loops and nested stacks may make more interpreters. */
static void
report_other(const struct capture_item *item, const char *key, const json_t *resource)
{
	const char *type = assay_json_string_or(resource, "Type", "");
	g_autofree char *what =
		g_strdup_printf("The resource %.255s in %s", key, item->input->path);

	if (g_str_has_prefix(key, "Fn::") || strcmp(type, "AWS::CloudFormation::Stack") == 0)
		assay_unexamined(item->step, NULL, what,
				 "it may make more code interpreters; supply the output of "
				 "get-code-interpreter for each one");
	else if (strcmp(type, "AWS::BedrockAgentCore::Runtime") == 0 ||
		 strcmp(type, "AWS::BedrockAgentCore::BrowserCustom") == 0)
		assay_unexamined(item->step, (const char *const[]){ NULL }, what,
				 "of AgentCore's resources, assay reads only code interpreters");
}

static bool
read_file(struct survey *survey, const struct capture_item *item, GError **error)
{
	const char *key;
	json_t *resource;

	if (!is_template(item->value)) {
		if (!json_object_get(item->value, "networkConfiguration") &&
		    !json_object_get(item->value, "codeInterpreterId"))
			return assay_fail(error, "this has no code interpreter; supply a template "
						 "with one, or the output of get-code-interpreter");
		read_interpreter(survey, item,
				 assay_json_string_or(item->value, "name", item->input->path),
				 NULL);
		return true;
	}
	json_object_foreach (json_object_get(item->value, "Resources"), key, resource) {
		g_autofree char *name = g_strdup_printf("%s/%.255s", item->input->path, key);

		if (assay_json_is(resource, "Type", INTERPRETER))
			read_interpreter(survey, item, name, resource);
		else
			report_other(item, key, resource);
	}
	return true;
}

const struct format agentcore_format = {
	.name = "agentcore",
	.recognises = recognises,
	.tables = FORMAT_TABLES(resource_fields, interpreter_fields),
	.read = read_file,
	.file_names = ASSAY_LIST("*.json", "*.yaml", "*.yml", "*.template"),
	.keys = ASSAY_LIST("BedrockAgentCore", "NetworkConfiguration NetworkMode",
			   "codeInterpreterId"),
};
