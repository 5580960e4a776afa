//! Asks the operating system which program listens at the daemon's address.

use std::{
    env, fs,
    net::{SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
};

use listeners::{Protocol, SocketState};
use sctl_wire::ListenAddress;

/// The programs that host a daemon.
const PROGRAMS: [&str; 2] = ["sctl", "sctl-app"];

/// None if no program can be seen there, as another user's or another computer's cannot.
pub fn is_trusted(address: &ListenAddress) -> Option<bool> {
    let wanted: Vec<_> = address.local().parts().to_socket_addrs().ok()?.collect();
    let mut found = listeners::get_all().ok()?;
    found.retain(|listener| {
        (listener.protocol, listener.state) == (Protocol::TCP, SocketState::Listen)
            && wanted.iter().any(|wanted| answers(listener.socket, *wanted))
    });
    let programs = installed();
    let is_ours = |path: &str| fs::canonicalize(path).is_ok_and(|path| programs.contains(&path));
    (!found.is_empty()).then(|| found.iter().all(|listener| is_ours(&listener.process.path)))
}

fn answers(listener: SocketAddr, wanted: SocketAddr) -> bool {
    listener == wanted
        || (listener.port() == wanted.port() && listener.ip().is_unspecified() && wanted.ip().is_loopback())
}

/// Beside this program, and in the directories that a broker with a copy of its own names.
fn installed() -> Vec<PathBuf> {
    let own = env::current_exe().and_then(fs::canonicalize).ok();
    let named = env::var_os("SCTL_VAULT_TRUSTED_ROOTS").unwrap_or_default();
    let roots = env::split_paths(&named).filter(|root| root.is_absolute());
    let roots = roots.chain(own.as_deref().and_then(Path::parent).map(Path::to_owned));
    let programs = roots.flat_map(|root| PROGRAMS.map(|name| root.join(format!("{name}{}", env::consts::EXE_SUFFIX))));
    programs.filter_map(|program| fs::canonicalize(program).ok()).collect()
}
