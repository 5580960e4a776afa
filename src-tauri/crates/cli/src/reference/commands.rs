use clap::{Arg, Command, CommandFactory};

use super::{code_list, markdown};
use crate::Arguments;

pub fn reference() -> String {
    let mut program = Arguments::command().disable_help_subcommand(true);
    program.build();
    let noun = |noun: &Command| {
        let inherited = |arg: &&Arg| program.get_arguments().any(|global| global.get_id() == arg.get_id());
        let shared: String =
            noun.get_arguments().filter(|arg| arg.is_global_set() && !inherited(arg)).map(item).collect();
        let shared = if shared.is_empty() { shared } else { format!("\nAll of these take:\n\n{shared}") };
        format!("\n## `{}`\n\n{}{shared}", noun.get_name(), entries(noun))
    };
    program.get_subcommands().map(noun).collect()
}

/// A list item for each command that can be run, at or below this one.
fn entries(command: &Command) -> String {
    if command.has_subcommands() {
        return command.get_subcommands().map(entries).collect();
    }
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "").replace(" [OPTIONS]", "");
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let own =
        command.get_arguments().filter(|arg| !arg.is_global_set() && !arg.is_hide_set() && arg.get_id() != "help");
    let worth_a_line = |arg: &&Arg| !arg.is_required_set() || !notes(arg).is_empty();
    let arguments: String = own.filter(worth_a_line).map(|arg| format!("  {}", item(arg))).collect();
    format!("- `{usage}`: {}\n{arguments}", markdown(&about))
}

fn item(arg: &Arg) -> String {
    let short = arg.get_short().map(|short| format!("`-{short}`, ")).unwrap_or_default();
    let notes = notes(arg);
    format!("- {short}`{arg}`{}{notes}\n", if notes.is_empty() { "" } else { ": " })
}

fn notes(arg: &Arg) -> String {
    let choices = if arg.get_action().takes_values() { arg.get_possible_values() } else { Vec::new() };
    let default = arg.get_default_values().first().filter(|_| arg.get_action().takes_values());
    let parts = [
        arg.get_help().map(|help| markdown(&help.to_string())),
        default.map(|value| format!("[default: {}]", value.display())),
        arg.get_env().map(|name| format!("[default: `{}`]", name.display())),
        (!choices.is_empty()).then(|| format!("({})", code_list(choices.iter().map(|choice| choice.get_name())))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
