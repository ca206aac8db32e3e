nobase_dist_pkgdata_DATA += $(shell cd $(srcdir) && find templates -mindepth 2 -type f | sort)
