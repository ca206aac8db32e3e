/* A collector that needs only assay/plugin.h and the C library. */
#include <assay/plugin.h>

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED, "the file to measure", NULL, NULL },
	{ NULL, 0, 0, NULL, NULL, NULL },
};

static const struct assay_check checks[] = {
	{ "example.not-empty", "The file holds something.", "process", "investigation",
	  "Fill the file.", "Supply the file.", NULL },
	{ NULL, NULL, NULL, NULL, NULL, NULL, NULL },
};

static int32_t
run(const assay_host *host)
{
	char path[1024];
	char about[256];
	char data[256];
	const char *input;
	struct stat status;

	/* The host writes compact JSON. A plugin with more options wants a parser. */
	if (sscanf(host->settings(host), "{\"path\":\"%1023[^\"\\]", path) != 1 ||
	    strchr(host->settings(host), '\\'))
		return host->fail(host, "this example takes no path with quotes or backslashes");

	int fd = host->open_input(host, path, NULL, &input);

	if (fd < 0)
		return ASSAY_FAILED;

	int measured = fstat(fd, &status);

	close(fd);
	if (measured < 0)
		return host->fail(host, "the file cannot be measured");
	snprintf(about, sizeof about, "{\"input\":\"%s\"}", input);
	snprintf(data, sizeof data, "{\"bytes\":%lld}", (long long)status.st_size);
	host->emit(host, "example.size", data, about);
	snprintf(data, sizeof data, "{\"check\":\"%s\",\"outcome\":\"%s\",\"basis\":\"observed\"}",
		 checks[0].name, status.st_size > 0 ? "holds" : "fails");
	return host->emit(host, "check", data, about) ? ASSAY_OK : ASSAY_FAILED;
}

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "file-size", .version = "1",
	     .summary = "Measures a file", .options = options,
	     .produces = ASSAY_LIST("example.size", "check"), .checks = checks, .run = run);
