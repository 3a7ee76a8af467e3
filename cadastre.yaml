# Folders in which to look for published manifests.
packages: [packages/units/*]

# What `cadastre measure` evaluates when it is given no file.
scenario: scenarios/metering.yaml

# One name in `cadastre sql` for several assets.
unions:
  mesh: [product_*]

# Systems outside the workspace that lineage may name.
external: [meter_readings]

# What `cadastre release` publishes besides the products.
release:
  also: [packages/mesh/reader, .]
