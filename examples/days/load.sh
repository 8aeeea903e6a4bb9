#!/usr/bin/env bash
# Gives a book the sources and the files in this folder.
set -euo pipefail
here=$(dirname "$0")
clearday sources apply "$here/sources.toml"
for file in "$here"/*.csv; do
  name=$(basename "$file" .csv)
  clearday files add "$file" --source "${name%%-*}" --day "${name#*-}"
done
