//! What the system says about other processes.

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// Programs that only run another one for whoever started them.
const WRAPPERS: [&str; 5] = ["timeout", "time", "xargs", "sudo", "doas"];
const MAX_DEPTH: usize = 16;

pub fn is_running(process: u32) -> bool {
    let status = look_up(Pid::from_u32(process), ProcessRefreshKind::nothing(), Process::status);
    status.is_some_and(|status| !matches!(status, ProcessStatus::Zombie | ProcessStatus::Dead))
}

/// In seconds. With it, a pid names one process and no later one.
pub fn start_time(process: u32) -> Option<u64> {
    look_up(Pid::from_u32(process), ProcessRefreshKind::nothing(), Process::start_time)
}

pub fn command_line(process: u32) -> Option<String> {
    let facts = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    look_up(Pid::from_u32(process), facts, |process| process.cmd().join(" ".as_ref()).to_string_lossy().into())
}

/// The process that started this one. A shell's forks count as that shell, so that `$(sctl … | jq)` and
/// `timeout 5 sctl …` have the same starter as a plain command.
pub fn starter() -> Option<u32> {
    let own = Pid::from_u32(std::process::id());
    let mut starter = Ancestor::at(look_up(own, ProcessRefreshKind::nothing(), Process::parent)??)?;
    for _ in 0..MAX_DEPTH {
        let is_wrapper = WRAPPERS.contains(&starter.program.as_str());
        let above = starter.parent.filter(|_| is_wrapper || starter.program.ends_with("sh")).and_then(Ancestor::at);
        match above {
            Some(above) if is_wrapper || above.command == starter.command => starter = above,
            _ => break,
        }
    }
    Some(starter.id.as_u32())
}

struct Ancestor {
    id: Pid,
    parent: Option<Pid>,
    program: String,
    command: Vec<std::ffi::OsString>,
}

impl Ancestor {
    fn at(id: Pid) -> Option<Self> {
        let facts = ProcessRefreshKind::nothing().with_exe(UpdateKind::Always).with_cmd(UpdateKind::Always);
        look_up(id, facts, |process| {
            // A script's process is named after the script, and another user's program is not disclosed.
            let shell =
                process.exe().and_then(|exe| exe.file_stem()).filter(|name| name.as_encoded_bytes().ends_with(b"sh"));
            let program = shell.unwrap_or(process.name()).to_string_lossy().into();
            Self { id, parent: process.parent(), program, command: process.cmd().into() }
        })
    }
}

fn look_up<T>(id: Pid, facts: ProcessRefreshKind, read: impl FnOnce(&Process) -> T) -> Option<T> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, facts.without_tasks());
    system.process(id).map(read)
}
