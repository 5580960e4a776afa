//! The declarations, in a file for each domain.

pub mod browsers;
pub mod claims;
pub mod confirm;
pub mod data;
pub mod debug;
pub mod desk;
pub mod endpoint;
pub mod flow;
pub mod lifecycle;
pub mod logins;
pub mod page;
pub mod scripts;
pub mod tabs;
pub mod tasks;
pub mod trace;
pub mod trust;
pub mod vault;

/// Declares an operation on the daemon itself that the command line has and MCP does not.
macro_rules! command {
    ($arguments:ty => $output:ty, $name:literal, $effect:ident, $intent:literal) => {
        $crate::ops::daemon_tool!(@declare $arguments => $output, $name, $effect, None, Local, $intent, $intent);
    };
}

/// Declares a tool that is addressed to no browser, and has one need whatever its arguments.
macro_rules! daemon_tool {
    ($arguments:ty => $output:ty, $name:literal, $effect:ident, $set:ident, $need:ident, $intent:literal, $text:literal) => {
        $crate::ops::daemon_tool!(
            @declare $arguments => $output, $name, $effect, Some($crate::ToolSet::$set), $need, $intent, $text
        );
    };
    (@declare $arguments:ty => $output:ty, $name:literal, $effect:ident, $set:expr, $need:ident, $intent:literal, $text:literal) => {
        impl $crate::Operation for $arguments {
            const SPEC: $crate::Spec = $crate::Spec {
                name: $name,
                description: $text,
                scope: $crate::Scope::Daemon,
                effect: $crate::Effect::$effect,
                set: $set,
                untrusted: false,
            };
            type Output = $output;

            fn needs(&self) -> Vec<$crate::Need> {
                vec![$crate::Need::$need]
            }

            fn intent(&self) -> String {
                $intent.into()
            }
        }
    };
}
use command;
use daemon_tool;

fn require(holds: bool, otherwise: &str) -> crate::Result<()> {
    if holds { Ok(()) } else { Err(crate::Error::invalid(otherwise)) }
}
