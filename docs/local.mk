dist_man_MANS = docs/man/assay.1 docs/man/assay-engagement.5

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = docs/completion/assay

# The manual is installed in the shape of the tree, so that its links hold.
manualdir = $(docdir)
nobase_dist_manual_DATA = README.md NEWS $(MANUALS) \
	$(subst $(srcdir)/docs/,docs/,$(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.png))
