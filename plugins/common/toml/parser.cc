#include <common/toml/parser.h>

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

static json_t *
new_text(const std::string &text)
{
	return json_stringn(text.data(), text.size());
}

/* A table or an array is still empty. */
static json_t *
new_value(const toml::node &node)
{
	std::ostringstream text;

	switch (node.type()) {
	case toml::node_type::table:
		return json_object();
	case toml::node_type::array:
		return json_array();
	case toml::node_type::string:
		return new_text(node.as_string()->get());
	case toml::node_type::integer:
		return json_integer(node.as_integer()->get());
	case toml::node_type::boolean:
		return json_boolean(node.as_boolean()->get());
	case toml::node_type::floating_point:
		if (std::isfinite(node.as_floating_point()->get()))
			return json_real(node.as_floating_point()->get());
		text << node.as_floating_point()->get();
		break;
	case toml::node_type::date:
		text << node.as_date()->get();
		break;
	case toml::node_type::time:
		text << node.as_time()->get();
		break;
	default:
		text << node.as_date_time()->get();
	}
	return new_text(text.str());
}

struct member {
	const toml::key *key; /* NULL in an array */
	const toml::node *node;
	toml::source_position place;
};

static std::vector<member>
members_of(const toml::node &node)
{
	std::vector<member> members;

	if (node.is_array())
		for (const toml::node &item : *node.as_array())
			members.push_back({ nullptr, &item, item.source().begin });
	if (!node.is_table())
		return members;
	for (auto &&[key, value] : *node.as_table())
		members.push_back({ &key, &value, key.source().begin });
	std::stable_sort(members.begin(), members.end(),
			 [](const member &a, const member &b) { return a.place < b.place; });
	return members;
}

static bool
has_nul(const member &each)
{
	return (each.key && each.key->str().find('\0') != std::string_view::npos) ||
	       (each.node->is_string() &&
		each.node->as_string()->get().find('\0') != std::string::npos);
}

static bool
fill(json_t *parent, const toml::node &node, int depth, toml_builder *builder)
{
	for (const member &each : members_of(node)) {
		int line = static_cast<int>(each.place.line);

		if (has_nul(each)) {
			builder->fail(builder, line, "this text holds a NUL");
			return false;
		}

		json_t *value = new_value(*each.node);

		if (!builder->add(builder, parent, each.key ? each.key->data() : nullptr, value,
				  line, depth) ||
		    !fill(value, *each.node, depth + 1, builder))
			return false;
	}
	return true;
}

bool
toml_build(const char *text, json_t *root, toml_builder *builder)
{
	try {
		return fill(root, toml::parse(std::string_view(text)), 1, builder);
	} catch (const toml::parse_error &error) {
		builder->fail(builder, static_cast<int>(error.source().begin.line), error.what());
	} catch (const std::exception &error) {
		builder->fail(builder, 1, error.what());
	}
	return false;
}
