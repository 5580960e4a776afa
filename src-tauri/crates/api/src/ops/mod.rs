//! The declarations, in a file for each domain.

pub mod browsers;
pub mod claims;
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
pub mod trust;
pub mod vault;

/// Declares an operation on the daemon itself that the command line has and MCP does not.
macro_rules! command {
    ($arguments:ty => $output:ty, $name:literal, $effect:ident, $intent:literal) => {
        impl $crate::Operation for $arguments {
            const SPEC: $crate::Spec = $crate::Spec {
                name: $name,
                description: $intent,
                scope: $crate::Scope::Daemon,
                effect: $crate::Effect::$effect,
                set: None,
                untrusted: false,
            };
            type Output = $output;

            fn needs(&self) -> Vec<$crate::Need> {
                vec![$crate::Need::Local]
            }

            fn intent(&self) -> String {
                $intent.into()
            }
        }
    };
}
use command;
