//! The page engine: acts on pages and reads them, over CDP and through an agent in each frame's isolated world.

mod debug;
mod engine;
mod fault;
mod flow;
mod frame;
mod read;
mod tab;
mod tools;
mod turn;
mod vault;
mod window;

pub use engine::{Attached, Context, Done, Engine, Options};
pub use flow::{Manner, Trace};
pub use vault::{Aim, Caution, Custody, Halt, Secrecy, Stage, Survey};
