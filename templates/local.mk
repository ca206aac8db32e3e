nobase_dist_pkgdata_DATA += $(subst $(srcdir)/templates/,templates/,$(wildcard $(srcdir)/templates/*/*))
