bin_PROGRAMS += core/assay
core_assay_SOURCES = \
	core/assignments.c \
	core/assignments.h \
	core/catalogue.c \
	core/catalogue.h \
	core/clarify.c \
	core/command-check.c \
	core/command-collect.c \
	core/command-init.c \
	core/command-plugins.c \
	core/command-run.c \
	core/command.h \
	core/console.c \
	core/console.h \
	core/descriptor.c \
	core/engagement.c \
	core/engagement.h \
	core/host.c \
	core/keeper.c \
	core/main.c \
	core/order.c \
	core/permit.c \
	core/pipeline.c \
	core/pipeline.h \
	core/plan.c \
	core/plan.h \
	core/recorder.c \
	core/recorder.h \
	core/runner.c \
	core/scaffold.c \
	core/scaffold.h \
	core/seal.c \
	core/seal.h \
	core/session.c \
	core/session.h \
	core/settings.c \
	core/store.c \
	core/store.h \
	core/supervisor.c \
	core/supervisor.h \
	core/variables.c \
	core/vet.c \
	core/vet.h \
	core/worker.h
core_assay_LDADD = $(KIT) $(LTDL_LIBS)
