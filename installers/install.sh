#!/bin/sh
# Installs sctl on Linux or macOS, for this user. Nothing runs before the last line, so half a download does nothing.
set -eu

# scripts/package fills this in.
published_at=''

usage() {
  cat <<'END'
usage: install.sh [--app]

Installs sctl and sctl-mcp. It needs no elevated rights, and edits no shell profile.

  --app, SCTL_APP=1  Also install the tray app
  SCTL_VERSION       The version (default: the latest)
  SCTL_INSTALL_DIR   Where the programs go (default: ~/.local/bin)
  SCTL_REPOSITORY    Where releases are published, such as https://github.com/OWNER/NAME
END
}

say() { printf '%s\n' "$*"; }
fail() {
  say "error: $*" >&2
  exit 1
}
has() { command -v "$1" >/dev/null; }

choose_platform() {
  case $(uname -s) in
    Linux) os=linux ;;
    Darwin) os=darwin ;;
    MINGW* | MSYS* | CYGWIN*) fail "on Windows, use install.ps1." ;;
    *) fail "sctl has no build for $(uname -s), only for Linux, macOS and Windows." ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) arch=x86_64 ;;
    aarch64 | arm64) arch=arm64 ;;
    *) fail "sctl has no build for $(uname -m) processors, only for x86_64 and arm64." ;;
  esac
}

# download FOLDER NAME
download() {
  url=$repository/releases/$1/$2
  if has curl; then
    curl --fail --silent --show-error --location --proto "=https,${repository%%:*}" --output "$work/$2" "$url"
  elif has wget; then
    wget --quiet --output-document "$work/$2" "$url"
  else
    fail "curl or wget is needed."
  fi || fail "could not download $url. Check the connection, and that this release exists."
}

# The latest release's checksums name its version, which spares GitHub's API and its rate limit.
choose_release() {
  version=${SCTL_VERSION:-}
  version=${version#v}
  case $version in
    *[!0-9A-Za-z.+-]*) fail "SCTL_VERSION must be a version such as 1.2.3, not \"$SCTL_VERSION\"." ;;
    '')
      download latest/download checksums.txt
      version=$(sed -n "s/.* \*\{0,1\}sctl-\([0-9][0-9A-Za-z.+-]*\)-$os-$arch\.tar\.gz.*/\1/p" "$work/checksums.txt" | head -n 1)
      [ -n "$version" ] || fail "the latest release's checksums.txt lists no build for $os-$arch. Nothing was installed."
      ;;
    *) download "download/v$version" checksums.txt ;;
  esac
}

# Downloads, verifies and unpacks the archive that holds the directory $1.
fetch() {
  file=$1.tar.gz
  wanted=$(tr -d '\r' <"$work/checksums.txt" | awk -v file="$file" '$2 == file || $2 == "*" file { print tolower($1); exit }')
  [ -n "$wanted" ] || fail "checksums.txt has no line for $file. Nothing was installed."
  say "Downloading $file"
  download "download/v$version" "$file"
  found=$(if has sha256sum; then sha256sum; else shasum -a 256; fi <"$work/$file") || fail "sha256sum or shasum is needed."
  found=${found%% *}
  [ "$found" = "$wanted" ] || fail "$file is damaged or has been altered. Nothing was installed.
  expected SHA-256: $wanted
  found:            $found"
  tar -xzf "$work/$file" -C "$work" || fail "could not unpack $file. Nothing was installed."
}

# Copies programs next to their places, so that a rename, which a running copy survives, is all that is left to do.
stage() {
  for program in "$@"; do
    [ ! -d "$dir/${program##*/}" ] || fail "$dir/${program##*/} is a directory. Move it, or set SCTL_INSTALL_DIR."
    install -m 755 "$program" "$staged" || fail "could not copy ${program##*/} to $dir. Nothing was installed."
  done
}

add_menu_entry() {
  data=${XDG_DATA_HOME:-$HOME/.local/share}
  mkdir -p "$data/applications" "$data/icons/hicolor/256x256/apps"
  cp "$1/icon.png" "$data/icons/hicolor/256x256/apps/sctl-app.png"
  # A reader undoes the file's escapes first and the argument's quoting second, hence the doubled backslashes.
  quoted=$(say "$dir/sctl-app" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
  cat >"$data/applications/sctl.desktop" <<END
[Desktop Entry]
Type=Application
Name=sctl
Comment=Lets AI agents work in your browser, with you in charge
Exec="$quoted"
Icon=sctl-app
StartupWMClass=sctl-app
Categories=Development;
END
}

install_app() {
  if [ "$os" = linux ]; then
    add_menu_entry "$1"
    say "Installed the app as $dir/sctl-app, with a menu entry."
    "$dir/sctl-app" --version >/dev/null 2>&1 ||
      say "It cannot start until WebKitGTK 4.1 is installed. On Debian: apt install libwebkit2gtk-4.1-0 libayatana-appindicator3-1"
  else
    bundle=$HOME/Applications/sctl.app
    mkdir -p "$HOME/Applications"
    rm -rf "$bundle.new"
    mv "$1/sctl.app" "$bundle.new"
    [ ! -e "$bundle" ] || mv "$bundle" "$work/old.app"
    mv "$bundle.new" "$bundle"
    say "Installed the app as $bundle."
  fi
}

advise_on_path() {
  case :$PATH: in
    *:"$dir":* | *:"$dir"/:*)
      first=$(command -v sctl)
      cmp -s "$first" "$dir/sctl" || say "Another sctl comes earlier on your PATH: $first"
      return
      ;;
  esac
  say "$dir is not on your PATH."
  case ${SHELL:-} in
    */fish) say "To add it, run: fish_add_path \"$dir\"" && return ;;
    */zsh) profile=.zshrc ;;
    */bash) if [ "$os" = darwin ]; then profile=.bash_profile; else profile=.bashrc; fi ;;
    *) profile=.profile ;;
  esac
  say "To add it, put this line in ~/$profile: export PATH=\"$dir:\$PATH\""
}

main() {
  app=${SCTL_APP:-}
  for argument in "$@"; do
    case $argument in
      --app) app=1 ;;
      -h | --help) usage && exit ;;
      *) usage >&2 && fail "unknown option $argument" ;;
    esac
  done
  repository=${SCTL_REPOSITORY:-$published_at}
  repository=${repository%/}
  case $repository in
    https://* | http://*) ;;
    *) fail "set SCTL_REPOSITORY to the address where sctl is published, such as https://github.com/OWNER/NAME." ;;
  esac
  choose_platform

  work=$(mktemp -d) staged=''
  trap 'rm -rf "$work" ${staged:+"$staged"}' EXIT
  trap 'exit 1' HUP INT TERM
  choose_release
  programs=sctl-$version-$os-$arch app_files=sctl-app-$version-$os-$arch
  fetch "$programs"
  [ "$app" != 1 ] || fetch "$app_files"

  dir=${SCTL_INSTALL_DIR:-$HOME/.local/bin}
  { mkdir -p -- "$dir" && dir=$(CDPATH='' cd -- "$dir" && pwd) && staged=$(mktemp -d "$dir/.sctl-XXXXXX"); } ||
    fail "cannot write to ${dir:-that directory}. Set SCTL_INSTALL_DIR to a directory of your own."
  stage "$work/$programs/sctl" "$work/$programs/sctl-mcp"
  [ "$app-$os" != 1-linux ] || stage "$work/$app_files/sctl-app"
  report=$("$staged/sctl" version) || fail "this build of sctl does not run here. Nothing was installed."
  [ ! -e "$dir/sctl" ] || updated=1
  mv -f "$staged"/* "$dir"

  say "Installed $dir/sctl and $dir/sctl-mcp."
  say "$report"
  [ "$app" != 1 ] || install_app "$work/$app_files"
  [ -z "${updated:-}" ] || say "If sctl is running, restart it and your AI clients to use this version."
  advise_on_path
}

main "$@"
