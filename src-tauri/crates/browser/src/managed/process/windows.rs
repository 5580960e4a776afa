//! Windows. Chrome is told the handles of its pipes, and lives in a job that ends when this process does.
#![allow(unsafe_code)]

use std::{
    fs::File,
    io::{self, PipeReader, PipeWriter},
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    path::Path,
    process::Stdio,
    ptr,
};

use tokio::process::{Child, Command};
use windows_sys::Win32::{
    Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation},
    System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    },
};

use crate::direct::Channel;

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub struct Pipes {
    ours: (PipeReader, PipeWriter),
    /// Open until Chrome has inherited them.
    _chromes: (PipeReader, PipeWriter),
}

/// The only handle of the job. The system closes it however this process ends.
pub struct Tether(OwnedHandle);

pub fn command(program: &Path) -> io::Result<(Command, Pipes)> {
    let ((commands, writer), (reader, messages)) = (io::pipe()?, io::pipe()?);
    let handles = [commands.as_raw_handle(), messages.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle is open.
        check(unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
    }
    let mut command = Command::new(program);
    command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0].addr(), handles[1].addr()));
    // Edge may otherwise start itself anew, without the pipes.
    command.arg("--edge-skip-compat-layer-relaunch").stdin(Stdio::null()).stdout(Stdio::null());
    Ok((command, Pipes { ours: (reader, writer), _chromes: (commands, messages) }))
}

/// Kills a process and its descendants.
pub fn kill_tree(pid: u32) -> io::Result<()> {
    let mut command = Command::new("taskkill");
    command.args(["/F", "/T", "/PID", &pid.to_string()]).creation_flags(CREATE_NO_WINDOW);
    command.as_std_mut().output().map(drop)
}

impl Pipes {
    pub fn into_channel(self, _child: &mut Child) -> io::Result<Channel> {
        let file = |handle: OwnedHandle| Box::new(tokio::fs::File::from_std(File::from(handle)));
        Ok(Channel::Pipe(file(self.ours.0.into()), file(self.ours.1.into())))
    }
}

impl Tether {
    pub fn tie(chrome: &Child, _profile: &Path) -> io::Result<Self> {
        let process = chrome.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // SAFETY: the job's handle is checked and then owned, `limits` is the structure of that class and of that
        // size, and `chrome` keeps the process's handle open.
        unsafe {
            let job = CreateJobObjectW(ptr::null(), ptr::null());
            check((!job.is_null()).into())?;
            let tether = Self(OwnedHandle::from_raw_handle(job));
            let (pointer, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
            check(SetInformationJobObject(job, JobObjectExtendedLimitInformation, pointer, size))?;
            check(AssignProcessToJobObject(job, process))?;
            Ok(tether)
        }
    }

    pub async fn cut(self) {
        drop(self.0);
    }
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
