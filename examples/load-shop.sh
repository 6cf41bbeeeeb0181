#!/bin/sh
# A loader for --exec: prints one shop as JSON, or null if there is no such shop.
# A real one would ask a service. The id comes from the environment, and is only ever data.
set -eu
awk '
  index($0, "{\"id\":" ENVIRON["CACHECTL_FIELD_ID"] ",") == 1 { print; found = 1 }
  END { if (!found) print "null" }
' "$(dirname "$0")/shops.jsonl"
