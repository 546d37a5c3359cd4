# Sourced by the scripts here.

# Try a command five times, for whatever downloads.
retry() {
  local wait
  for wait in 2 5 15 30; do
    "$@" && return
    echo "Trying again in $wait s: $*" >&2
    sleep "$wait"
  done
  "$@"
}

# Install these Debian packages, if any is missing. Options go to apt-get.
need_packages() {
  local as_root word is_complete=yes
  for word; do
    [[ $word = -* || $(dpkg-query -Wf '${db:Status-Status}' "$word" 2>/dev/null) = installed ]] ||
      is_complete=
  done
  [ -z "$is_complete" ] || return 0
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  retry $as_root apt-get update -qq
  retry $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@"
}
