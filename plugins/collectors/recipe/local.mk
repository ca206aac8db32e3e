plugin_LTLIBRARIES += plugins/recipe.la
plugins_recipe_la_SOURCES = \
	plugins/collectors/recipe/build.c \
	plugins/collectors/recipe/build.h \
	plugins/collectors/recipe/commands.c \
	plugins/collectors/recipe/commands.h \
	plugins/collectors/recipe/dockerfile.c \
	plugins/collectors/recipe/dockerfile.h \
	plugins/collectors/recipe/fetch.c \
	plugins/collectors/recipe/fetch.h \
	plugins/collectors/recipe/inputs.c \
	plugins/collectors/recipe/inputs.h \
	plugins/collectors/recipe/install.c \
	plugins/collectors/recipe/managers.c \
	plugins/collectors/recipe/managers.h \
	plugins/collectors/recipe/options.c \
	plugins/collectors/recipe/options.h \
	plugins/collectors/recipe/pattern.c \
	plugins/collectors/recipe/pattern.h \
	plugins/collectors/recipe/recipe.c \
	plugins/collectors/recipe/recognise.c \
	plugins/collectors/recipe/recognise.h \
	plugins/collectors/recipe/shell.c \
	plugins/collectors/recipe/shell.h \
	plugins/collectors/recipe/stage.c \
	plugins/collectors/recipe/stage.h \
	plugins/collectors/recipe/words.c \
	plugins/collectors/recipe/words.h
plugins_recipe_la_LDFLAGS = $(AS_PLUGIN)
plugins_recipe_la_LIBADD = plugins/common/libredact.la $(KIT)
MANUALS += plugins/collectors/recipe/README.md
SHELL_TESTS += tests/plugins/recipe.sh
