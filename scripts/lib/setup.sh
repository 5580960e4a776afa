# Sourced by the scripts beside this folder. Each function installs only what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
export PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"

BUILD_PACKAGES=(build-essential pkg-config)
APP_PACKAGES=(libwebkit2gtk-4.1-dev libayatana-appindicator3-dev librsvg2-dev)
BROWSER_PACKAGES=(xvfb xauth fonts-dejavu-core openssl python3)
DESKTOP_PACKAGES=(webkit2gtk-driver dbus dbus-x11 libglib2.0-bin dunst gnome-keyring libsecret-tools trayer openbox
  xdotool x11-utils xclip imagemagick)
INSTALLER_PACKAGES=(curl wget zip)

say() { printf '%s\n' "$*" >&2; }
fail() {
  say "error: $*"
  exit 1
}
has() { command -v "$1" >/dev/null; }
workspace_field() { sed -n "s/^$1 = \"\(.*\)\"/\1/p" Cargo.toml; }
sha256() { if has sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

need_packages() {
  [ "$(uname)" = Linux ] || return 0
  if ! has apt-get; then
    say "note: this system has no apt-get. If a step fails, install your equivalents of: $*"
    return 0
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -cx installed)" != 0 ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    has sudo || fail "some system packages are missing. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || say "note: some package lists could not be refreshed"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# version_at_least 1.95.0 1.95
version_at_least() { [ "$(printf '%s\n' "$2" "$1" | sort -V | head -n 1)" = "$2" ]; }

download() {
  has curl || need_packages curl ca-certificates
  curl --proto '=https' --fail --silent --show-error --location "$1"
}

need_rust() {
  local wanted
  wanted=$(workspace_field rust-version)
  if ! has cargo; then
    say "Installing Rust with rustup, into your home directory"
    download https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2 ||
      fail "Rust could not be installed. Get $wanted or newer from https://rustup.rs"
  fi
  version_at_least "$(rustc --version | cut -d ' ' -f 2)" "$wanted" && return 0
  has rustup || fail "Rust $wanted or newer is needed. Get it from https://rustup.rs"
  rustup toolchain install --no-self-update "$wanted" >&2
  export RUSTUP_TOOLCHAIN=$wanted
}

# The documentation serves the tests as real pages.
need_rust_components() {
  has rustup || return 0
  local component installed
  installed=$(rustup component list --installed)
  for component in "$@"; do
    grep -q "^$component" <<<"$installed" || rustup component add "$component" >&2
  done
}

# A Node.js that is too old is left alone: Node 24 goes into this checkout instead.
need_node() {
  local own=$PWD/tests/.cache/node
  has node && has npm && version_at_least "$(node -p process.versions.node)" "$1" && return 0
  [ -x "$own/bin/node" ] || install_node "$own" ||
    fail "Node.js $1 or newer is needed, with npm. Get it from https://nodejs.org"
  export PATH="$own/bin:$PATH"
}

install_node() {
  say "Installing Node.js 24 into $1"
  if has micromamba; then
    micromamba create --yes --quiet --prefix "$1" --channel conda-forge nodejs=24 >&2
    return
  fi
  local releases=https://nodejs.org/dist/latest-v24.x platform sum file
  platform=$(uname -sm | tr 'A-Z ' 'a-z-' | sed 's/x86_64/x64/; s/aarch64/arm64/')
  read -r sum file < <(download "$releases/SHASUMS256.txt" | grep -- "-$platform\.tar\.gz$") || return 1
  mkdir -p "$1" && download "$releases/$file" >"$1/$file" || return 1
  sha256 "$1/$file" | grep -q "^$sum " || return 1
  tar -xzf "$1/$file" -C "$1" --strip-components 1 && rm "$1/$file"
}

# The stamp is the one that cargo's build scripts keep, so neither repeats the other's work.
need_npm_packages() {
  local stamp=$1/node_modules/.installed-lock.json
  cmp -s "$1/package-lock.json" "$stamp" && return 0
  (cd "$1" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
  cp "$1/package-lock.json" "$stamp"
}

need_toolchain() {
  [ "$(uname)" != Darwin ] || xcode-select -p >/dev/null || fail "Apple's compilers are needed. Run: xcode-select --install"
  need_packages "${BUILD_PACKAGES[@]}" "$@"
  need_rust
  need_node 20.19
}

need_chromium() {
  [ -z "${SCTL_TEST_CHROMIUM:-}" ] || return 0
  # Ubuntu's Chromium is a snap, which can read neither the tests' directories nor their debugging pipe.
  if grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release; then
    local own=$PWD/tests/.cache/chromium
    [ -d "$own" ] || PLAYWRIGHT_BROWSERS_PATH=$own npx --yes playwright-core@1.64.1 install --with-deps --no-shell chromium >&2
    SCTL_TEST_CHROMIUM=$(find "$own" -type f -name chrome | head -n 1)
    [ -n "$SCTL_TEST_CHROMIUM" ] || fail "no Chromium was downloaded. Set SCTL_TEST_CHROMIUM to one that is not a snap."
    export SCTL_TEST_CHROMIUM
  elif ! has chromium && ! has chromium-browser; then
    need_packages chromium
  fi
}

# For the benchmark and the stress tests.
need_measuring_tools() {
  [ "$(uname)" = Linux ] || fail "scripts/$(basename "$0") needs Linux."
  need_node 24
  need_packages "${BROWSER_PACKAGES[@]}"
  need_chromium
  need_npm_packages tests
}

build_release_without_app() {
  need_toolchain "${APP_PACKAGES[@]}"
  cargo build --release --locked --workspace --bin sctl --bin sctl-mcp
}

# Without PowerShell, the tests of install.ps1 are skipped.
want_powershell() {
  has pwsh && return 0
  local own=$PWD/tests/.cache/powershell
  if [ ! -x "$own/bin/pwsh" ] && has micromamba; then
    micromamba create --yes --quiet --prefix "$own" --channel conda-forge powershell >&2 ||
      say "note: PowerShell could not be installed"
  fi
  export PATH="$PATH:$own/bin"
}

# Where cargo puts the programs of a profile: debug or release.
programs() { (cd "${CARGO_TARGET_DIR:-target}/$1" && pwd); }

usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "scripts/$(basename "$0")"; }
