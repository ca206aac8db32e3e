plugin_LTLIBRARIES += plugins/image-supply-chain.la
plugins_image_supply_chain_la_SOURCES = schemes/image-supply-chain/image-supply-chain.c
plugins_image_supply_chain_la_LDFLAGS = $(AS_PLUGIN)
plugins_image_supply_chain_la_LIBADD = $(KIT)
nobase_dist_pkgdata_DATA += schemes/image-supply-chain/scheme.cfg
MANUALS += schemes/image-supply-chain/README.md
